package io.tideline.metadata.image;

import io.tideline.metadata.records.Ids;
import io.tideline.metadata.records.VotersRecord;
import java.util.Collection;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.UUID;

/**
 * Which nodes are meant to vote. A change is first written down here, then made in Ratis, and then marked as done, so any
 * controller can finish it.
 *
 * @param settled the voters as they were before any change that is under way, in order of id
 * @param joining the node that is being added, or {@link #NOBODY}
 * @param leaving the node that is being removed, or {@link #NOBODY}
 * @param requestId the call that asked for the latest change
 * @param recoveries how often the quorum has been rebuilt from one survivor
 */
public record VoterSet(List<Integer> settled, int joining, int leaving, UUID requestId, int recoveries) {
    public static final int NOBODY = -1;

    public VoterSet {
        settled = settled.stream().sorted().toList();
    }

    /** With no change under way. */
    public static VoterSet of(Collection<Integer> voters, int recoveries) {
        return new VoterSet(List.copyOf(voters), NOBODY, NOBODY, new UUID(0, 0), recoveries);
    }

    public boolean isChanging() {
        return subject() != NOBODY;
    }

    /** The node that is being added or removed, or {@link #NOBODY}. */
    public int subject() {
        return joining == NOBODY ? leaving : joining;
    }

    /** The voters once any change is done. */
    public SortedSet<Integer> target() {
        SortedSet<Integer> target = involved();
        target.remove(leaving);
        return target;
    }

    /** Every node whose vote may count at this moment. */
    public SortedSet<Integer> involved() {
        SortedSet<Integer> involved = new TreeSet<>(settled);
        if (isChanging()) {
            involved.add(subject());
        }
        return involved;
    }

    public VoterSet adding(int nodeId, UUID request) {
        return new VoterSet(settled, nodeId, NOBODY, request, recoveries);
    }

    public VoterSet removing(int nodeId, UUID request) {
        return new VoterSet(settled, NOBODY, nodeId, request, recoveries);
    }

    public VoterSet done() {
        return new VoterSet(List.copyOf(target()), NOBODY, NOBODY, requestId, recoveries);
    }

    public VotersRecord encode() {
        VotersRecord.Builder record = VotersRecord.newBuilder()
                .addAllVoters(settled)
                .setRequestId(Ids.encode(requestId))
                .setRecoveries(recoveries);
        if (joining != NOBODY) {
            record.setJoining(joining);
        }
        if (leaving != NOBODY) {
            record.setLeaving(leaving);
        }
        return record.build();
    }

    static VoterSet decode(VotersRecord record) {
        return new VoterSet(
                record.getVotersList(),
                record.hasJoining() ? record.getJoining() : NOBODY,
                record.hasLeaving() ? record.getLeaving() : NOBODY,
                Ids.decode(record.getRequestId()),
                record.getRecoveries());
    }
}
