package io.tideline.metadata.controller;

import io.tideline.protocol.Endpoint;
import java.util.UUID;

/**
 * A process's request to act as a node.
 *
 * @param lastNodeEpoch the latest epoch that its data folder has been used under, or 0
 */
public record Registration(
        int nodeId,
        String clusterId,
        UUID incarnation,
        UUID diskId,
        long lastNodeEpoch,
        Endpoint clientEndpoint,
        Endpoint peerEndpoint) {}
