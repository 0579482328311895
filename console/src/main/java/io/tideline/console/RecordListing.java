package io.tideline.console;

import io.tideline.broker.query.PartitionOffsets;
import java.util.List;
import java.util.Map;

/**
 * The records that a query finds, and the ways on from them. A link that does not apply is empty.
 *
 * @param records as they are shown, from the top
 * @param refreshHref gives a live page's next state
 * @param onwardHref one of the two, if the page ran out of time before it was full
 * @param heldBack the partitions whose next records wait behind an open transaction
 */
record RecordListing(
        List<PlacedRecord> records,
        String earlierHref,
        String laterHref,
        String refreshHref,
        String onwardHref,
        boolean passedOver,
        long offsetsLeft,
        long offsetsInAll,
        Map<Integer, PartitionOffsets> heldBack) {
    static final RecordListing NONE = new RecordListing(List.of(), "", "", "", "", false, 0, 0, Map.of());
}
