package io.tideline.log.store;

import io.tideline.log.segment.Segment;

/** The size and the age at which a segment is closed. */
public record SegmentLimits(int bytes, long millis) {
    public boolean isOutlivedBy(Segment segment, long nowMillis) {
        // The absolute value also closes a segment when the clock has been set back that far.
        return segment.sizeBytes() > 0 && Math.abs(nowMillis - segment.openedMillis()) >= millis;
    }

    boolean hasRoomIn(Segment segment, int batchBytes, long nowMillis) {
        return segment.sizeBytes() == 0
                || ((long) segment.sizeBytes() + batchBytes <= bytes && !isOutlivedBy(segment, nowMillis));
    }
}
