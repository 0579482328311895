package io.tideline.cli.node;

import io.tideline.cli.admin.CommandFailure;
import io.tideline.metadata.image.NodeState.Duty;
import io.tideline.protocol.message.DescribeNodesResponse;
import io.tideline.protocol.message.DescribeNodesResponse.DescribedNode;
import java.util.List;
import java.util.function.Consumer;

/** Follows one decommissioning through successive descriptions of the cluster, and says what has changed. */
final class DrainWatch {
    static final long LOOK_MILLIS = 250;

    private final int nodeId;
    private final Consumer<String> out;
    private String lastSaid = "";

    DrainWatch(int nodeId, Consumer<String> out) {
        this.nodeId = nodeId;
        this.out = out;
    }

    /** Takes a description that includes the retired nodes, and throws if the node is no longer meant to leave. */
    boolean isOver(DescribeNodesResponse cluster) {
        DescribedNode node = cluster.nodes().stream()
                .filter(one -> one.nodeId() == nodeId)
                .findAny()
                .orElseThrow(() -> new CommandFailure("There is no node %s in the cluster.".formatted(nodeId)));
        if (node.duty().equals(Duty.RETIRED.name())) {
            out.accept("Node %s is decommissioned. Its process exits by itself, and its data folder can be deleted."
                    .formatted(nodeId));
            return true;
        }
        if (!node.duty().equals(Duty.DECOMMISSIONING.name())) {
            throw new CommandFailure("The decommissioning of node %s has been cancelled.".formatted(nodeId));
        }
        // A move waits for a node that is down, which is the usual reason why nothing happens.
        List<Integer> down = cluster.nodes().stream()
                .filter(one -> !one.live() && !one.duty().equals(Duty.RETIRED.name()))
                .map(DescribedNode::nodeId)
                .toList();
        String progress = "Replicas left: %s. Partitions being moved: %s.%s"
                .formatted(
                        node.replicas(),
                        cluster.movingPartitions(),
                        down.isEmpty() ? "" : " Nodes down: " + down + ".");
        if (!progress.equals(lastSaid)) {
            lastSaid = progress;
            out.accept(progress);
        }
        return false;
    }
}
