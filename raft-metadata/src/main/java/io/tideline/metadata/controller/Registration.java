package io.tideline.metadata.controller;

import io.tideline.metadata.image.Capacity;
import io.tideline.metadata.upgrade.RunningRelease;
import io.tideline.protocol.Endpoint;
import java.util.Map;
import java.util.UUID;

/**
 * A process's request to act as a node.
 *
 * @param seated whether it runs a voter from the files in its data folder
 */
public record Registration(
        int nodeId,
        String clusterId,
        UUID incarnation,
        FolderHistory history,
        boolean seated,
        Map<String, Endpoint> clientEndpoints,
        Endpoint peerEndpoint,
        String rack,
        RunningRelease running,
        Capacity capacity) {}
