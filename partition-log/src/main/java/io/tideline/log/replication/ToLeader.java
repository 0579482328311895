package io.tideline.log.replication;

import io.tideline.log.state.LogBounds;
import io.tideline.protocol.PartitionId;

/** What a follower node sends to a leader node. */
public sealed interface ToLeader
        permits ToLeader.Subscribe,
                ToLeader.Durable,
                ToLeader.Grant,
                ToLeader.Space,
                ToLeader.Superseded,
                ToLeader.StartWanted,
                LogBoundsUpdate,
                LeadershipProbe,
                PeerRequest,
                RepairMessage {
    /**
     * Asks for the records after the follower's log, all of which is durable.
     *
     * @param metadataVersion where the follower learnt of this leadership; a leader that is behind it keeps the request
     */
    record Subscribe(
            PartitionId partition,
            int leaderEpoch,
            long metadataVersion,
            long endOffset,
            int lastEpoch,
            LogBounds bounds)
            implements ToLeader {}

    record Durable(PartitionId partition, int leaderEpoch, long offset) implements ToLeader {}

    /** Lets the leader send this many more bytes, over all partitions. */
    record Grant(int bytes) implements ToLeader {
        /** From a follower that has nothing to report only because it is busy writing segments. */
        static final Grant BUSY = new Grant(0);
    }

    /** Says that the follower's disk has filled up, or has room again. */
    record Space(boolean full) implements ToLeader {}

    /** Tells a leader that may be cut off from the controller of a later epoch, and its leader if it has one. */
    record Superseded(PartitionId partition, int leaderEpoch, int leader) implements ToLeader {}

    /** Asks where a partition starts, of which the sender need not hold a replica. */
    record StartWanted(PartitionId partition) implements ToLeader {}
}
