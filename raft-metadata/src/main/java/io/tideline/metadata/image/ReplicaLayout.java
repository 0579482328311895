package io.tideline.metadata.image;

import io.tideline.metadata.records.PartitionState;
import java.util.List;

/**
 * Where a partition's replicas are meant to be.
 *
 * @param origin its replicas before the move that is under way, and {@code target} those after; both empty if none is
 * @param pinned whether an operator chose them, so that balancing must leave them alone
 */
public record ReplicaLayout(List<Integer> origin, List<Integer> target, boolean pinned) {
    private static final ReplicaLayout FREE = new ReplicaLayout(List.of(), List.of(), false);
    private static final ReplicaLayout PINNED = new ReplicaLayout(List.of(), List.of(), true);

    public ReplicaLayout {
        origin = List.copyOf(origin);
        target = List.copyOf(target);
    }

    public static ReplicaLayout settled(boolean pinned) {
        return pinned ? PINNED : FREE;
    }

    static ReplicaLayout decode(PartitionState state) {
        return state.getTargetCount() == 0
                ? settled(state.getPinned())
                : new ReplicaLayout(state.getOriginList(), state.getTargetList(), state.getPinned());
    }
}
