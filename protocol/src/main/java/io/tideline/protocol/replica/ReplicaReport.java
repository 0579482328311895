package io.tideline.protocol.replica;

import io.tideline.protocol.PartitionId;

/**
 * A replica's report to the controller, about itself or its leader. Like an {@link IsrProposal} it has no reply, and is
 * sent again until the metadata image shows its effect.
 *
 * @param leaderEpoch the partition's leader epoch, outside which the report is ignored
 * @param version the partition's version, as the replica knows it
 * @param lastEpoch the leader epoch of the last record in the replica's log
 */
public record ReplicaReport(
        PartitionId partition,
        int leaderEpoch,
        int version,
        Kind kind,
        int lastEpoch,
        long endOffset,
        long startOffset) {
    public enum Kind {
        /** The partition has no leader, so this log may have to be compared with the others. */
        CANDIDATE,
        /**
         * As {@link #CANDIDATE}, and the replica has waited long enough for an unclean election, if its topic allows
         * one.
         */
        IMPATIENT_CANDIDATE,
        DAMAGED,
        REPAIRED,
        /** From a leader that cannot commit, though another replica might. */
        CANNOT_LEAD,
        /** From a follower that was asked to truncate committed records. */
        LEADER_LACKS_RECORDS,
        /** From a leader that is handing over: it accepts no more records, and all that it accepted are committed. */
        DRAINED,
        /** From a leader that has waited too long for the handover, and accepts records again. */
        NOT_DRAINED
    }
}
