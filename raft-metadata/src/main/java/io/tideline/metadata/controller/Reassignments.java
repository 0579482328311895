package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.protocol.PartitionId;
import java.util.List;

/**
 * Moves a partition to other replicas: grow, catch up, shrink. All of a move is in the partition's state, so any
 * controller can finish it.
 */
final class Reassignments {
    private Reassignments() {}

    /** Begins a move, or gives the one that is under way another target. */
    static void start(DecisionBuilder draft, PartitionId id, List<Integer> target, boolean pinned) {
        PartitionMetadata now = draft.partition(id);
        if (!now.target().equals(target) || now.layout().pinned() != pinned) {
            draft.change(id, now.movingTo(target, pinned));
        }
    }

    /** Goes back to the original replicas: at once if enough of them are in sync, and otherwise as any move would. */
    static void cancel(DecisionBuilder draft, PartitionId id) {
        PartitionMetadata now = draft.partition(id);
        PartitionMetadata back = now.movingTo(now.origin(), true);
        draft.change(id, back);
        if (back.isMoving() && (dropsNoCopy(draft.image(), back) || keepsEnough(draft, id, back))) {
            draft.change(
                    id,
                    back.ledBy(draft.image().node(now.leader()), back.flags()).moved());
        }
    }

    /** Whether the target has caught up, and ending the move would leave no fewer good copies than it needs or had. */
    static boolean mayEnd(DecisionBuilder draft, PartitionId id) {
        PartitionMetadata now = draft.partition(id);
        if (!now.isMoving()) {
            return false;
        }
        List<Integer> current =
                Elections.electable(draft.image(), now).map(NodeInfo::id).toList();
        List<Integer> kept = current.stream().filter(now.target()::contains).toList();
        long before = current.stream().filter(now.origin()::contains).count();
        return kept.containsAll(now.adding())
                && kept.size()
                        >= Math.max(
                                draft.topicOf(id)
                                        .config()
                                        .minInSyncReplicas(
                                                now.target().size(),
                                                draft.image().settings().clusterDefaults()),
                                Math.min(before, now.target().size()))
                // The replicas being removed may have the only good copy of what is damaged.
                && (now.removing().isEmpty()
                        || kept.stream().noneMatch(now.flags().damaged()::contains));
    }

    /**
     * A replica that is not in sync still matters if others have lost records, or may yet repair them when it is back.
     */
    private static boolean dropsNoCopy(ClusterImage image, PartitionMetadata back) {
        return back.removing().stream().noneMatch(back.isr()::contains)
                && back.flags().lost().isEmpty()
                && (back.flags().damaged().isEmpty() || back.removing().stream().allMatch(image::isLive));
    }

    private static boolean keepsEnough(DecisionBuilder draft, PartitionId id, PartitionMetadata back) {
        List<Integer> kept = Elections.electable(draft.image(), back)
                .map(NodeInfo::id)
                .filter(back.target()::contains)
                .toList();
        return kept.contains(back.leader())
                && kept.size() >= draft.topicOf(id).minInSyncReplicas(back, draft.image())
                && kept.stream().noneMatch(back.flags().damaged()::contains);
    }
}
