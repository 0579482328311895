package io.tideline.cli.node;

import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Exit;
import io.tideline.client.NodeAdmin;
import java.util.List;
import java.util.Optional;

/** Follows one decommissioning through successive descriptions of the cluster. */
public final class DrainWatch {
    private DrainWatch() {}

    /** A move waits for a node that is down, which is the usual reason why nothing happens. */
    public static String movesIn(NodeAdmin.Balance cluster) {
        List<Integer> down = cluster.nodes().stream()
                .filter(one -> !one.live() && one.duty() != NodeAdmin.Duty.RETIRED)
                .map(NodeAdmin.Load::id)
                .toList();
        return "Partitions being moved: %s.%s"
                .formatted(cluster.movingPartitions(), down.isEmpty() ? "" : " Nodes down: " + down + ".");
    }

    /**
     * Describes the progress, or returns empty once it is complete. Throws if the decommissioning has been cancelled.
     */
    static Optional<String> progressOf(int nodeId, NodeAdmin.Balance cluster) {
        NodeAdmin.Load node = cluster.nodes().stream()
                .filter(one -> one.id() == nodeId)
                .findAny()
                .orElseThrow(() ->
                        new CommandFailure(Exit.NOT_FOUND, "There is no node %s in the cluster.".formatted(nodeId)));
        return switch (node.duty()) {
            case RETIRED -> Optional.empty();
            case DECOMMISSIONING -> Optional.of("Replicas left: %s. %s".formatted(node.replicas(), movesIn(cluster)));
            case NORMAL, MAINTENANCE ->
                throw new CommandFailure(
                        Exit.REFUSED, "The decommissioning of node %s has been cancelled.".formatted(nodeId));
        };
    }
}
