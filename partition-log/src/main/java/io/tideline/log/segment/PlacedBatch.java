package io.tideline.log.segment;

import io.tideline.protocol.record.RecordBatch;

/** A batch and its place in the files, which is at the end of {@code before}. */
public record PlacedBatch(Segment before, RecordBatch batch) {
    public Segment after() {
        return before.plus(batch);
    }
}
