package io.tideline.client;

import java.util.concurrent.atomic.LongAdder;

/** What {@link ClientMeters} reports. Counted for each batch or request, never for each record. */
final class Counts {
    final LongAdder sentRecords = new LongAdder();
    final LongAdder sentBytes = new LongAdder();
    final LongAdder failedRecords = new LongAdder();
    final LongAdder retriedBatches = new LongAdder();
    final LongAdder receivedRecords = new LongAdder();
    final LongAdder fetchedBytes = new LongAdder();
    final LongAdder rebalances = new LongAdder();
    final LongAdder lostPositions = new LongAdder();
    final LongAdder openConnections = new LongAdder();
    final LongAdder produceRequests = new LongAdder();
    final LongAdder produceNanos = new LongAdder();
}
