package io.tideline.log.segment;

import io.tideline.protocol.record.RecordBatch;

/** The start of a batch, which is the end of the part of its segment that comes before it. */
public record Place(Segment before) {
    public static Place startOf(Segment segment) {
        return new Place(segment.prefix(segment.baseOffset(), 0, Long.MIN_VALUE));
    }

    public long offset() {
        return before.endOffset();
    }

    Place after(RecordBatch batch) {
        return new Place(before.plus(batch));
    }
}
