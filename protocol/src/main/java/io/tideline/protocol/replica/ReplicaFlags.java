package io.tideline.protocol.replica;

import java.util.List;
import java.util.stream.Stream;

/**
 * Flags that keep some of a partition's replicas from being elected, as lists of node ids. The first three apply only
 * to ISR members, and are cleared when the leader has seen the member catch up.
 *
 * @param doubted restarted uncleanly, so that the end of the log may be missing. Elected only by comparing logs.
 * @param lost known to have lost records. Never elected.
 * @param yielded gave up the leadership because they could not commit, the earliest first
 * @param damaged have reported corrupt batches in their segments
 */
public record ReplicaFlags(List<Integer> doubted, List<Integer> lost, List<Integer> yielded, List<Integer> damaged) {
    public static final ReplicaFlags NONE = new ReplicaFlags(List.of(), List.of(), List.of(), List.of());

    public ReplicaFlags {
        doubted = List.copyOf(doubted);
        lost = List.copyOf(lost);
        yielded = List.copyOf(yielded);
        damaged = List.copyOf(damaged);
    }

    /** Whether an ISR member is sure to hold every committed record. */
    public boolean isTrusted(int node) {
        return !doubted.contains(node) && !lost.contains(node);
    }

    /** Whether the node has to show the leader again that it has caught up. */
    public boolean mustCatchUp(int node) {
        return !isTrusted(node) || yielded.contains(node);
    }

    public boolean anyMustCatchUp() {
        return !(doubted.isEmpty() && lost.isEmpty() && yielded.isEmpty());
    }

    public ReplicaFlags withDoubted(int node) {
        return isTrusted(node) ? new ReplicaFlags(plus(doubted, node), lost, yielded, damaged) : this;
    }

    public ReplicaFlags withLost(int node) {
        return lost.contains(node) ? this : new ReplicaFlags(minus(doubted, node), plus(lost, node), yielded, damaged);
    }

    public ReplicaFlags withYielded(int node) {
        return new ReplicaFlags(doubted, lost, plus(minus(yielded, node), node), damaged);
    }

    public ReplicaFlags withDamaged(int node, boolean isDamaged) {
        if (isDamaged == damaged.contains(node)) {
            return this;
        }
        return new ReplicaFlags(doubted, lost, yielded, isDamaged ? plus(damaged, node) : minus(damaged, node));
    }

    /** For a node that has caught up, been elected, or left the ISR. */
    public ReplicaFlags cleared(int node) {
        return new ReplicaFlags(minus(doubted, node), minus(lost, node), minus(yielded, node), damaged);
    }

    private static List<Integer> plus(List<Integer> nodes, int node) {
        return Stream.concat(nodes.stream(), Stream.of(node)).toList();
    }

    private static List<Integer> minus(List<Integer> nodes, int node) {
        return nodes.stream().filter(other -> other != node).toList();
    }
}
