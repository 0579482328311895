package io.tideline.log.replication;

import java.util.List;

/**
 * What the controller holds against some of a partition's replicas, by node id.
 *
 * @param doubted ISR members that restarted uncleanly, and may have lost the end of their logs
 * @param lost ISR members that are known to have lost records
 * @param yielded ISR members that gave up the leadership because they could not commit
 * @param damaged replicas with bad batches in their segments
 */
public record Marks(List<Integer> doubted, List<Integer> lost, List<Integer> yielded, List<Integer> damaged) {
    public static final Marks NONE = new Marks(List.of(), List.of(), List.of(), List.of());

    /** Whether the node has to show the leader again that it has caught up. */
    boolean mustCatchUp(int node) {
        return doubted.contains(node) || lost.contains(node) || yielded.contains(node);
    }

    boolean anyMustCatchUp() {
        return !(doubted.isEmpty() && lost.isEmpty() && yielded.isEmpty());
    }
}
