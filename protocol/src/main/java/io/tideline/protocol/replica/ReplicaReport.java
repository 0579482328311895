package io.tideline.protocol.replica;

import io.tideline.protocol.PartitionId;

/**
 * What a replica says of itself or of its leader. Like an {@link IsrProposal} it has no reply, and is sent again until
 * the image shows its effect.
 *
 * @param leaderEpoch the partition's, outside which the report means nothing
 * @param version the partition's, as the replica knows it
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
        /** The same, and it has waited long enough for an unclean election, if its topic allows one. */
        IMPATIENT_CANDIDATE,
        DAMAGED,
        REPAIRED,
        /** From a leader that cannot commit, though another replica might. */
        CANNOT_LEAD,
        /** From a follower that was asked to cut off committed records. */
        LEADER_LACKS_RECORDS,
        /** From a leader that is handing over: it takes no more records, and all that it took are committed. */
        DRAINED,
        /** From one that has waited too long for the handover, and takes records again. */
        NOT_DRAINED
    }
}
