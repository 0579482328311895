package io.tideline.log.segment;

import io.tideline.protocol.record.RecordBatch;

/** The start of a batch, which is the end of the part of its segment that comes before it. */
public record BatchPosition(Segment before) {
    public static BatchPosition startOf(Segment segment) {
        return new BatchPosition(segment.prefix(segment.baseOffset(), 0, Long.MIN_VALUE));
    }

    public long offset() {
        return before.endOffset();
    }

    BatchPosition after(RecordBatch batch) {
        return new BatchPosition(before.plus(batch));
    }
}
