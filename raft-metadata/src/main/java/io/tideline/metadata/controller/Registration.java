package io.tideline.metadata.controller;

import io.tideline.protocol.Endpoint;
import java.util.UUID;

/**
 * A process's request to act as a node.
 *
 * @param lastNodeEpoch the latest epoch that its data folder has been used under, or 0
 * @param lastImageVersion a version of the metadata that the node has seen, and no older than any of its replicas
 */
public record Registration(
        int nodeId,
        String clusterId,
        UUID incarnation,
        UUID diskId,
        long lastNodeEpoch,
        long lastImageVersion,
        Endpoint clientEndpoint,
        Endpoint peerEndpoint) {}
