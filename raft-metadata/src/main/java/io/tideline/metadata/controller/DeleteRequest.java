package io.tideline.metadata.controller;

import java.util.List;
import java.util.UUID;

/**
 * A call to delete topics. Its outcomes are those of the names, then those of the ids.
 *
 * @param id stays the same when the call is sent again
 */
public record DeleteRequest(UUID id, List<String> names, List<UUID> topicIds) {}
