package io.tideline.broker.control;

import io.tideline.broker.startup.StartupException;
import io.tideline.certificates.TlsFiles;
import io.tideline.metadata.controller.ControllerSettings;
import io.tideline.metadata.quorum.QuorumEnvironment;
import io.tideline.metadata.topic.TopicDefaults;
import io.tideline.protocol.Endpoint;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a node that the control plane needs.
 *
 * @param clientEndpoints as they are advertised, by the name of the listener
 * @param peerEndpoint where other nodes reach this one
 * @param raftEndpoint where other voters reach this one's Ratis
 * @param peerTls null where nodes talk in the clear
 * @param voters each voter's peer address, by node id
 * @param clusterId the cluster that the settings name, if they do
 * @param reread reads the settings as they are now. It blocks, and may throw a {@link StartupException}.
 * @param rack empty if the node has none
 */
public record ControlConfig(
        int nodeId,
        Map<String, Endpoint> clientEndpoints,
        Endpoint peerListener,
        Endpoint peerEndpoint,
        Endpoint raftListener,
        Endpoint raftEndpoint,
        @Nullable TlsFiles peerTls,
        Map<Integer, Endpoint> voters,
        @Nullable String clusterId,
        Supplier<ControlConfig> reread,
        String rack,
        ControllerSettings settings,
        Duration upgradeFinalizeDelay,
        TopicDefaults topicDefaults,
        QuorumEnvironment environment) {

    public ControlConfig {
        if (!Set.of(1, 3, 5).contains(voters.size())) {
            throw new StartupException(
                    "'controller.quorum.voters' lists %s voters: list 1, 3 or 5.".formatted(voters.size()));
        }
        voters = Collections.unmodifiableSortedMap(new TreeMap<>(voters));
    }
}
