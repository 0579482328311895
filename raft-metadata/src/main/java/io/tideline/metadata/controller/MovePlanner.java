package io.tideline.metadata.controller;

import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.NodeState;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.protocol.PartitionId;
import java.util.List;
import java.util.Set;

/**
 * Plans the reassignments that empty a node which is leaving, and those that give a new node its share. Nothing else
 * moves a replica: not an outage, and not the creation or deletion of topics. So a steady cluster has no moves, and
 * each one that is made is needed.
 */
final class MovePlanner {
    private MovePlanner() {}

    /**
     * @param settled the nodes that have been up and healthy for a while
     * @param share false while balancing is paused. A decommissioning goes on all the same.
     */
    static void plan(DecisionBuilder draft, Set<Integer> settled, boolean share) {
        List<NodeInfo> nodes = draft.image().nodes();
        List<NodeInfo> leavers = nodes.stream()
                .filter(node -> node.state().duty() == NodeState.Duty.DECOMMISSIONING)
                .toList();
        List<Integer> newcomers = nodes.stream()
                .filter(node ->
                        share && node.state().awaitsShare() && node.state().wantsToLead() && !node.fenced())
                .map(NodeInfo::id)
                .toList();
        if (leavers.isEmpty() && newcomers.isEmpty()) {
            return;
        }
        MovePlan plan = new MovePlan(draft, settled);
        leavers.forEach(node -> drain(draft, plan, node));
        // Nodes that come together are served together, or the first would be given what the next must take from it.
        if (!newcomers.isEmpty() && settled.containsAll(newcomers)) {
            new ReplicaBalancer(draft, plan).serve(newcomers);
        }
    }

    private static void drain(DecisionBuilder draft, MovePlan plan, NodeInfo node) {
        if (draft.image().load(node.id()).replicas().isEmpty()) {
            NodeRegistrations.retire(draft, node);
        }
        for (PartitionId id : draft.image().load(node.id()).replicas()) {
            if (!plan.hasRoom()) {
                return;
            }
            PartitionMetadata now = draft.partition(id);
            if (now.target().contains(node.id()) && now.leader() != PartitionMetadata.NO_LEADER) {
                plan.withBestTaker(
                                id,
                                now.target().stream()
                                        .filter(other -> other != node.id())
                                        .toList())
                        .ifPresent(target -> plan.move(
                                id, now.preferred() == node.id() ? plan.ledByLeastPreferred(target) : target));
            }
        }
    }
}
