package io.tideline.metadata.image;

import io.tideline.metadata.records.PartitionState;
import java.util.List;

/**
 * Where a partition's replicas are meant to be.
 *
 * @param origin its replicas before the move that is under way, and {@code target} those after; both empty if none is
 * @param pinned whether an operator chose them, so that balancing must leave them alone
 */
public record Layout(List<Integer> origin, List<Integer> target, boolean pinned) {
    private static final Layout FREE = new Layout(List.of(), List.of(), false);
    private static final Layout PINNED = new Layout(List.of(), List.of(), true);

    public Layout {
        origin = List.copyOf(origin);
        target = List.copyOf(target);
    }

    public static Layout settled(boolean pinned) {
        return pinned ? PINNED : FREE;
    }

    static Layout decode(PartitionState state) {
        return state.getTargetCount() == 0
                ? settled(state.getPinned())
                : new Layout(state.getOriginList(), state.getTargetList(), state.getPinned());
    }
}
