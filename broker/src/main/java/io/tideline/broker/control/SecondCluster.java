package io.tideline.broker.control;

import io.tideline.broker.startup.StartupException;
import java.util.Optional;
import java.util.Set;

/**
 * Whether a node would bootstrap a second cluster if it lost its data folder. Only its settings can keep it from that.
 */
final class SecondCluster {
    private SecondCluster() {}

    /** What the operator must do about it, or nothing if the node is safe. Blocks, since it reads the settings again. */
    static Optional<String> remedy(ControlConfig running, String clusterId) {

        try {
            return cannotFound(running.reread().get(), clusterId)
                    ? Optional.empty()
                    : Optional.of(
                            "node %s would found a second cluster if it lost its data folder. Add cluster.id=%s to its settings. A change to its file needs no restart."
                                    .formatted(running.nodeId(), clusterId));
        } catch (StartupException unusable) {
            return Optional.of("node %s could not start on its settings as they are now. %s"
                    .formatted(running.nodeId(), unusable.getMessage()));
        }
    }

    static boolean cannotFound(ControlConfig config, String clusterId) {
        return config.clusterId() == null
                ? !config.voters().keySet().equals(Set.of(config.nodeId()))
                : clusterId.equals(config.clusterId());
    }
}
