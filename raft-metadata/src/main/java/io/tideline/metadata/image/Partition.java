package io.tideline.metadata.image;

import io.tideline.metadata.records.PartitionState;
import java.util.List;

/**
 * Where a partition lives and who leads it.
 *
 * @param replicas node ids, the preferred leader first
 * @param isr the replicas that hold every committed record; it includes fenced ones where it would otherwise be below
 *     its minimum
 * @param leader a node id, or {@link #NO_LEADER}
 * @param leaderEpoch grows with every change of leadership, and only then
 * @param leaderNodeEpoch the leader's node epoch when it was elected; the leadership is void under any other
 * @param version grows with every change
 */
public record Partition(
        List<Integer> replicas, List<Integer> isr, int leader, int leaderEpoch, long leaderNodeEpoch, int version) {
    public static final int NO_LEADER = -1;
    public static final long NO_NODE_EPOCH = -1;

    public Partition {
        replicas = List.copyOf(replicas);
        isr = List.copyOf(isr);
    }

    public PartitionState encode() {
        return PartitionState.newBuilder()
                .addAllReplicas(replicas)
                .addAllIsr(isr)
                .setLeader(leader)
                .setLeaderEpoch(leaderEpoch)
                .setLeaderNodeEpoch(leaderNodeEpoch)
                .setVersion(version)
                .build();
    }

    static Partition decode(PartitionState state) {
        return new Partition(
                state.getReplicasList(),
                state.getIsrList(),
                state.getLeader(),
                state.getLeaderEpoch(),
                state.getLeaderNodeEpoch(),
                state.getVersion());
    }
}
