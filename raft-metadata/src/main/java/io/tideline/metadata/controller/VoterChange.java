package io.tideline.metadata.controller;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A request to add one voter or to remove one.
 *
 * @param id the same each time the request is sent, so that a controller knows one that its predecessor has acted on
 * @param clusterId the cluster that the caller means, if it has said
 */
public record VoterChange(UUID id, @Nullable String clusterId, int nodeId, boolean adds) {}
