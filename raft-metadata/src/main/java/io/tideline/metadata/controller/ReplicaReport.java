package io.tideline.metadata.controller;

import io.tideline.protocol.PartitionId;

/**
 * What a replica says of itself or of its leader. Like an {@link IsrProposal} it has no reply, and is sent again until
 * the image shows its effect.
 *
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
        CANDIDATE,
        IMPATIENT_CANDIDATE,
        DAMAGED,
        MENDED,
        CANNOT_LEAD,
        LEADER_LACKS_RECORDS,
        DRAINED,
        NOT_DRAINED
    }
}
