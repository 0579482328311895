package io.tideline.metadata.image;

import io.tideline.metadata.records.PartitionState;
import java.util.List;
import java.util.Optional;

/**
 * Where a partition lives and who leads it.
 *
 * @param replicas node ids, the preferred leader first
 * @param isr the replicas that hold every committed record; a fenced one stays until a leader drops it
 * @param leader a node id, or {@link #NO_LEADER}
 * @param leaderEpoch grows with every change of leadership, and only then
 * @param leaderNodeEpoch the leader's node epoch when it was elected; the leadership is void under any other
 * @param version grows with every change
 */
public record Partition(
        List<Integer> replicas,
        List<Integer> isr,
        int leader,
        int leaderEpoch,
        long leaderNodeEpoch,
        int version,
        Standing standing) {
    public static final int NO_LEADER = -1;
    public static final long NO_NODE_EPOCH = -1;

    public Partition {
        replicas = List.copyOf(replicas);
        isr = List.copyOf(isr);
    }

    /** With nothing held against any replica. */
    public Partition(
            List<Integer> replicas, List<Integer> isr, int leader, int leaderEpoch, long leaderNodeEpoch, int version) {
        this(replicas, isr, leader, leaderEpoch, leaderNodeEpoch, version, Standing.GOOD);
    }

    /** The next version, under the same leadership. */
    public Partition next(List<Integer> nextIsr, Standing nextStanding) {
        return new Partition(replicas, nextIsr, leader, leaderEpoch, leaderNodeEpoch, version + 1, nextStanding);
    }

    /** The next version, under a new leadership or none. */
    public Partition ledBy(Optional<NodeInfo> elected, Standing nextStanding) {
        int node = elected.map(NodeInfo::id).orElse(NO_LEADER);
        return new Partition(
                replicas,
                isr,
                node,
                leaderEpoch + 1,
                elected.map(NodeInfo::epoch).orElse(NO_NODE_EPOCH),
                version + 1,
                nextStanding.cleared(node));
    }

    public PartitionState encode() {
        return PartitionState.newBuilder()
                .addAllReplicas(replicas)
                .addAllIsr(isr)
                .setLeader(leader)
                .setLeaderEpoch(leaderEpoch)
                .setLeaderNodeEpoch(leaderNodeEpoch)
                .setVersion(version)
                .addAllDoubted(standing.doubted())
                .addAllLost(standing.lost())
                .addAllYielded(standing.yielded())
                .addAllDamaged(standing.damaged())
                .build();
    }

    static Partition decode(PartitionState state) {
        return new Partition(
                state.getReplicasList(),
                state.getIsrList(),
                state.getLeader(),
                state.getLeaderEpoch(),
                state.getLeaderNodeEpoch(),
                state.getVersion(),
                Standing.decode(state));
    }
}
