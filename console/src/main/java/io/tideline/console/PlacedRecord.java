package io.tideline.console;

import io.tideline.broker.query.SampledRecord;
import java.util.Comparator;

/**
 * A record and its partition. Timestamps may go back within a partition, so partitions are merged by order time, which
 * is the greatest timestamp so far. That keeps each partition's own order, and is the same in both directions of
 * paging.
 */
record PlacedRecord(int partition, SampledRecord record) {
    static final Comparator<PlacedRecord> ORDER = Comparator.comparingLong(PlacedRecord::orderTime)
            .thenComparingInt(PlacedRecord::partition)
            .thenComparingLong(placed -> placed.record().getOffset());

    /** Nodes do not send order times until the cluster version allows it. */
    long orderTime() {
        return record.hasOrderTime() ? record.getOrderTime() : record.getTimestamp();
    }
}
