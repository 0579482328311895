package io.tideline.console;

import io.tideline.broker.query.PartitionOffsets;
import java.util.List;
import java.util.Map;

/**
 * The records that a query finds, and the links to further pages. A link that does not apply is empty.
 *
 * @param records in the order in which they are shown
 * @param refreshHref fetches the next state of a live page
 * @param onwardHref the earlier or later link, if the page ran out of time before it was full
 * @param heldBack the partitions whose last stable offset is held back by an open transaction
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
