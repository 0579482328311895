package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.replica.ReplicaFlags;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Planned transfers of a partition's leadership, as in a controlled shutdown or a preferred leader election. The
 * controller names a successor, the leader stops taking records and reports when all that it took is committed, and
 * only then does the next epoch begin. So no write is lost or left in doubt.
 */
public final class Handovers {
    private Handovers() {}

    /** Whether a node that is stopping has no leadership left to hand over, and no ISR left that it could leave. */
    public static boolean isRelieved(ClusterImage image, int nodeId) {
        return image.load(nodeId).replicas().stream().allMatch(id -> {
            PartitionMetadata now = image.partition(id).orElseThrow();
            if (now.leader() == nodeId) {
                return relievers(image, now).findAny().isEmpty();
            }
            return !now.isr().contains(nodeId)
                    || now.isr().size()
                            <= image.topic(id.topicId()).orElseThrow().minInSyncReplicas(now, image)
                    || image.node(now.leader())
                            .filter(leader -> !leader.state().stopping())
                            .isEmpty();
        });
    }

    /** The electable replicas that have no flags, on nodes that are steady and want to lead. */
    static Stream<NodeInfo> fit(ClusterImage image, PartitionMetadata now) {
        ReplicaFlags flags = now.flags();
        return Elections.electable(image, now)
                .filter(node -> node.steady()
                        && node.state().wantsToLead()
                        && !flags.damaged().contains(node.id())
                        && !flags.yielded().contains(node.id()));
    }

    /** Those that should take over from a leader that does not want to lead. For one that is stopping, any will do. */
    static Stream<NodeInfo> relievers(ClusterImage image, PartitionMetadata now) {
        return image.node(now.leader()).orElseThrow().state().stopping()
                ? Elections.electable(image, now).filter(node -> !node.state().stopping())
                : fit(image, now);
    }

    /** The leader has drained its epoch. A move that is ready ends with it, since removing a replica takes a new epoch. */
    static void complete(DecisionBuilder draft, PartitionId id) {
        PartitionMetadata now = draft.partition(id);
        Optional<NodeInfo> successor = Elections.electable(draft.image(), now)
                .filter(node -> node.id() == now.successor() && !node.state().stopping())
                .findAny();
        if (successor.isPresent() && now.target().contains(now.successor()) && Reassignments.mayEnd(draft, id)) {
            draft.change(id, now.ledBy(successor, now.flags()).moved());
        } else if (successor.isPresent() && now.successor() != now.leader()) {
            draft.change(id, now.ledBy(successor, now.flags()));
        } else {
            draft.change(id, now.handingTo(PartitionMetadata.NO_LEADER));
        }
    }
}
