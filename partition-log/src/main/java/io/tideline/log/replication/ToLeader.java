package io.tideline.log.replication;

import io.tideline.protocol.PartitionId;

/** What a follower node sends to a leader node. */
public sealed interface ToLeader {
    /**
     * Asks for the records after the follower's log, all of which is durable.
     *
     * @param metadataVersion where the follower learnt of this leadership; a leader that is behind it keeps the request
     */
    record Subscribe(PartitionId partition, int leaderEpoch, long metadataVersion, long endOffset, int lastEpoch)
            implements ToLeader {}

    record Durable(PartitionId partition, int leaderEpoch, long offset) implements ToLeader {}

    /** Lets the leader send this many more bytes, over all partitions. */
    record Grant(int bytes) implements ToLeader {}
}
