package io.tideline.client.internal;

import java.util.concurrent.atomic.LongAdder;

/** What {@code ClientMeters} reports. Counted for each batch or request, never for each record. */
public final class ClientCounters {
    public final LongAdder sentRecords = new LongAdder();
    public final LongAdder sentBytes = new LongAdder();
    public final LongAdder failedRecords = new LongAdder();
    public final LongAdder retriedBatches = new LongAdder();
    public final LongAdder receivedRecords = new LongAdder();
    public final LongAdder fetchedBytes = new LongAdder();
    public final LongAdder rebalances = new LongAdder();
    public final LongAdder lostPositions = new LongAdder();
    public final LongAdder openConnections = new LongAdder();
    public final LongAdder produceRequests = new LongAdder();
    public final LongAdder produceNanos = new LongAdder();
}
