package io.tideline.metadata.image;

import io.tideline.metadata.records.PartitionState;
import io.tideline.protocol.replica.ReplicaFlags;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Where a partition lives and who leads it.
 *
 * @param replicas node ids, the preferred leader first. During a move, its target and then those that are to go.
 * @param isr the replicas that hold every committed record; a fenced one stays until a leader drops it
 * @param leader a node id, or {@link #NO_LEADER}
 * @param leaderEpoch grows with every change of leadership, and whenever replicas are removed
 * @param leaderNodeEpoch the leader's node epoch when it was elected; the leadership is void under any other
 * @param version grows with every change
 * @param successor who is to lead the next epoch once the leader has drained this one, or {@link #NO_LEADER}
 * @param uncleanEpoch the last leader epoch whose leader may have lacked committed records, or -1
 */
public record PartitionMetadata(
        List<Integer> replicas,
        List<Integer> isr,
        int leader,
        int leaderEpoch,
        long leaderNodeEpoch,
        int version,
        ReplicaFlags flags,
        ReplicaLayout layout,
        int successor,
        int uncleanEpoch) {
    public static final int NO_LEADER = -1;
    public static final long NO_NODE_EPOCH = -1;

    public PartitionMetadata {
        replicas = List.copyOf(replicas);
        isr = List.copyOf(isr);
    }

    /** With no replica flagged, and no move or handover under way. */
    public PartitionMetadata(
            List<Integer> replicas, List<Integer> isr, int leader, int leaderEpoch, long leaderNodeEpoch, int version) {
        this(
                replicas,
                isr,
                leader,
                leaderEpoch,
                leaderNodeEpoch,
                version,
                ReplicaFlags.NONE,
                ReplicaLayout.settled(false),
                NO_LEADER,
                -1);
    }

    public int preferred() {
        return replicas.get(0);
    }

    public boolean isMoving() {
        return !layout.target().isEmpty();
    }

    public boolean isHandingOver() {
        return successor != NO_LEADER;
    }

    /** The replicas as they were before any move that is under way. The minimum ISR goes by these until it ends. */
    public List<Integer> origin() {
        return isMoving() ? layout.origin() : replicas;
    }

    /** The replicas as they will be after any move that is under way. */
    public List<Integer> target() {
        return isMoving() ? layout.target() : replicas;
    }

    public List<Integer> adding() {
        return target().stream().filter(node -> !origin().contains(node)).toList();
    }

    public List<Integer> removing() {
        return replicas.subList(target().size(), replicas.size());
    }

    /** The same version, with replicas that balancing must leave alone. For a partition that is being created. */
    public PartitionMetadata pinned() {
        return new PartitionMetadata(
                replicas,
                isr,
                leader,
                leaderEpoch,
                leaderNodeEpoch,
                version,
                flags,
                ReplicaLayout.settled(true),
                successor,
                uncleanEpoch);
    }

    /** The next version, under the same leadership. */
    public PartitionMetadata next(List<Integer> nextIsr, ReplicaFlags nextFlags) {
        return new PartitionMetadata(
                replicas,
                nextIsr,
                leader,
                leaderEpoch,
                leaderNodeEpoch,
                version + 1,
                nextFlags,
                layout,
                successor,
                uncleanEpoch);
    }

    /** The next version, in which the leader is asked to drain its epoch, or with {@link #NO_LEADER} no longer is. */
    public PartitionMetadata handingTo(int node) {
        return new PartitionMetadata(
                replicas, isr, leader, leaderEpoch, leaderNodeEpoch, version + 1, flags, layout, node, uncleanEpoch);
    }

    /** The next version, on its way to other replicas. None is removed yet, and a mere change of order is made at once. */
    public PartitionMetadata movingTo(List<Integer> nextTarget, boolean pinned) {
        List<Integer> all =
                Stream.concat(nextTarget.stream(), replicas.stream()).distinct().toList();
        boolean arrived = all.size() == nextTarget.size() && all.size() == origin().size();
        return new PartitionMetadata(
                all,
                isr,
                leader,
                leaderEpoch,
                leaderNodeEpoch,
                version + 1,
                flags,
                arrived ? ReplicaLayout.settled(pinned) : new ReplicaLayout(origin(), nextTarget, pinned),
                successor,
                uncleanEpoch);
    }

    /** The same version with its target for its only replicas. A step from {@link #next} or {@link #ledBy} comes first. */
    public PartitionMetadata moved() {
        ReplicaFlags kept = flags;
        for (int node : removing()) {
            kept = kept.cleared(node).withDamaged(node, false);
        }
        return new PartitionMetadata(
                target(),
                isr.stream().filter(target()::contains).toList(),
                leader,
                leaderEpoch,
                leaderNodeEpoch,
                version,
                kept,
                ReplicaLayout.settled(layout.pinned()),
                successor,
                uncleanEpoch);
    }

    /** The next version, under a new leadership or none. */
    public PartitionMetadata ledBy(Optional<NodeInfo> elected, ReplicaFlags nextFlags) {
        int node = elected.map(NodeInfo::id).orElse(NO_LEADER);
        return new PartitionMetadata(
                replicas,
                isr,
                node,
                leaderEpoch + 1,
                elected.map(NodeInfo::epoch).orElse(NO_NODE_EPOCH),
                version + 1,
                nextFlags.cleared(node),
                layout,
                NO_LEADER,
                uncleanEpoch);
    }

    /**
     * The next version, led by a replica that was elected uncleanly, however short its log. {@code others} fill the ISR
     * up.
     */
    public PartitionMetadata uncleanlyLedBy(NodeInfo elected, List<Integer> others) {
        return new PartitionMetadata(
                replicas,
                Stream.concat(Stream.of(elected.id()), others.stream()).toList(),
                elected.id(),
                leaderEpoch + 1,
                elected.epoch(),
                version + 1,
                new ReplicaFlags(List.of(), others, List.of(), flags.damaged()),
                layout,
                NO_LEADER,
                leaderEpoch + 1);
    }

    public PartitionState encode() {
        PartitionState.Builder state = PartitionState.newBuilder()
                .addAllReplicas(replicas)
                .addAllIsr(isr)
                .setLeader(leader)
                .setLeaderEpoch(leaderEpoch)
                .setLeaderNodeEpoch(leaderNodeEpoch)
                .setVersion(version)
                .addAllDoubted(flags.doubted())
                .addAllLost(flags.lost())
                .addAllYielded(flags.yielded())
                .addAllDamaged(flags.damaged())
                .addAllOrigin(layout.origin())
                .addAllTarget(layout.target())
                .setPinned(layout.pinned());
        if (isHandingOver()) {
            state.setSuccessor(successor);
        }
        if (uncleanEpoch >= 0) {
            state.setUncleanEpoch(uncleanEpoch);
        }
        return state.build();
    }

    static PartitionMetadata decode(PartitionState state) {
        return new PartitionMetadata(
                state.getReplicasList(),
                state.getIsrList(),
                state.getLeader(),
                state.getLeaderEpoch(),
                state.getLeaderNodeEpoch(),
                state.getVersion(),
                flagsOf(state),
                ReplicaLayout.decode(state),
                state.hasSuccessor() ? state.getSuccessor() : NO_LEADER,
                state.hasUncleanEpoch() ? state.getUncleanEpoch() : -1);
    }

    /** Nearly all partitions share one instance. */
    private static ReplicaFlags flagsOf(PartitionState state) {
        ReplicaFlags flags = new ReplicaFlags(
                state.getDoubtedList(), state.getLostList(), state.getYieldedList(), state.getDamagedList());
        return flags.equals(ReplicaFlags.NONE) ? ReplicaFlags.NONE : flags;
    }
}
