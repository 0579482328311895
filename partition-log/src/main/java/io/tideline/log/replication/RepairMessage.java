package io.tideline.log.replication;

import io.netty.buffer.ByteBuf;
import io.tideline.protocol.PartitionId;

/** The exchange by which a replica gets good batches from another. It goes either way over a replication connection. */
public sealed interface RepairMessage extends ToLeader, ToFollower {
    PartitionId partition();

    long offset();

    /**
     * {@code purgeFloor} is the asker's, which must not be given a value whose tombstone it may have dropped. If its
     * segment is {@code thinned}, nor must it be given a record that was aborted.
     */
    record Wanted(PartitionId partition, long offset, long purgeFloor, boolean thinned) implements RepairMessage {}

    /** The batches from {@code offset} on; none if the sender has no good ones either. */
    record Copy(PartitionId partition, long offset, ByteBuf bytes) implements RepairMessage {}
}
