package io.tideline.metadata.image;

import io.tideline.metadata.records.StoredNodeState;

/**
 * The state that decides whether a node is given leaderships and replicas.
 *
 * @param stopping whether this registration's process is in controlled shutdown
 * @param awaitsShare whether it joined a cluster that had partitions, and has yet to get its share of them
 * @param clockIsOff whether its wall clock is far from the time that most nodes agree on
 */
public record NodeState(Duty duty, boolean stopping, boolean awaitsShare, boolean clockIsOff) {
    public static final NodeState NORMAL = new NodeState(Duty.NORMAL, false, false, false);

    /** What an operator has asked of a node. It outlasts a restart. */
    public enum Duty {
        NORMAL,
        /** It keeps its replicas, and leads only where no other can. */
        MAINTENANCE,
        /** Its replicas are being moved away. */
        DECOMMISSIONING,
        /** It is no longer part of the cluster, and is remembered so that it cannot come back by accident. */
        RETIRED
    }

    public boolean wantsToLead() {
        return duty == Duty.NORMAL && !stopping && !clockIsOff;
    }

    public boolean takesReplicas() {
        return duty == Duty.NORMAL || duty == Duty.MAINTENANCE;
    }

    public NodeState withDuty(Duty next) {
        return new NodeState(next, stopping, awaitsShare, clockIsOff);
    }

    public NodeState withStopping(boolean next) {
        return new NodeState(duty, next, awaitsShare, clockIsOff);
    }

    public NodeState withAwaitsShare(boolean next) {
        return new NodeState(duty, stopping, next, clockIsOff);
    }

    public NodeState withClockOff(boolean next) {
        return new NodeState(duty, stopping, awaitsShare, next);
    }

    public StoredNodeState encode() {
        return StoredNodeState.newBuilder()
                .setDuty(StoredNodeState.Duty.valueOf(duty.name()))
                .setStopping(stopping)
                .setAwaitsShare(awaitsShare)
                .setClockIsOff(clockIsOff)
                .build();
    }

    static NodeState decode(StoredNodeState state) {
        return new NodeState(
                Duty.valueOf(state.getDuty().name()),
                state.getStopping(),
                state.getAwaitsShare(),
                state.getClockIsOff());
    }
}
