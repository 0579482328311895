package io.tideline.log.segment;

import io.tideline.protocol.record.RecordBatch;

/** A segment file, or its first {@code sizeBytes}: whole batches from {@code baseOffset} on. */
public record Segment(long baseOffset, int sizeBytes, long maxTimestamp) {
    public static Segment emptyAt(long baseOffset) {
        return new Segment(baseOffset, 0, Long.MIN_VALUE);
    }

    public Segment plus(RecordBatch batch) {
        return new Segment(baseOffset, sizeBytes + batch.sizeInBytes(), Math.max(maxTimestamp, batch.maxTimestamp()));
    }
}
