package io.tideline.log.replication;

import io.netty.buffer.ByteBuf;
import io.tideline.log.format.Stored;
import io.tideline.log.state.EpochEnd;
import io.tideline.protocol.PartitionId;

/** What a leader node sends to a follower node. */
public sealed interface ToFollower
        permits ToFollower.Batches,
                ToFollower.Diverged,
                ToFollower.Rebuild,
                ToFollower.Start,
                LogBoundsUpdate,
                LeadershipProbe,
                PeerRequest,
                RepairMessage {

    /**
     * The next batches of the log, exactly as stored; none if only the high watermark has moved.
     *
     * @param writtenMillis no earlier than the last of them was first written, or {@link #UNDATED}
     */
    record Batches(PartitionId partition, int leaderEpoch, long highWatermark, long writtenMillis, ByteBuf bytes)
            implements ToFollower {
        public static final long UNDATED = 0;

        private static final int OVERHEAD_BYTES = 64;

        /** What the message takes from the follower's grant. Never nothing, so that empty ones are bounded too. */
        int windowBytes() {
            return bytes.readableBytes() + OVERHEAD_BYTES;
        }
    }

    /**
     * Turns down a subscription.
     *
     * @param nearest the leader's greatest epoch not above the follower's last
     * @param nextEpoch that of the leader's record at the end of {@code nearest}, or -1 if its log ends there
     */
    record Diverged(PartitionId partition, int leaderEpoch, EpochEnd nearest, int nextEpoch) implements ToFollower {}

    /**
     * Ends a subscription: the follower is to drop its records, go on as the log {@code empty}, and subscribe again.
     */
    record Rebuild(PartitionId partition, int leaderEpoch, Stored.Log empty) implements ToFollower {}

    /** Answers {@link ToLeader.StartWanted}. The offset is 0 if the node has no such log. */
    record Start(PartitionId partition, long offset) implements ToFollower {}
}
