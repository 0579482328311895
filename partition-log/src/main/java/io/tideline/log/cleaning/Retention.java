package io.tideline.log.cleaning;

import io.tideline.log.segment.Segment;
import io.tideline.log.state.LogView;
import java.util.Collection;

/** How long records are kept, and how many bytes of them in one partition. The limit that is reached first applies. */
public record Retention(long millis, long bytes) {
    public static final Retention FOR_EVER = new Retention(Long.MAX_VALUE, Long.MAX_VALUE);

    /** Records that are past their time on arrival, as those of a backfill may be, can still be read for this long. */
    private static final long GRACE_MILLIS = 20_000;

    /** Where a log should start: after its first segments, as far as they are too old or too many, and end by {@code limit}. */
    public long startOf(LogView log, long limit, long nowMillis) {
        Collection<Segment> segments = log.segmentsBelow(log.endOffset());
        long leftBytes = bytes == Long.MAX_VALUE
                ? 0
                : segments.stream().mapToLong(Segment::sizeBytes).sum();
        long start = log.startOffset();
        for (Segment segment : segments) {
            leftBytes -= segment.sizeBytes();
            if (segment.endOffset() > limit || (leftBytes < bytes && !hasExpired(segment, nowMillis))) {
                break;
            }
            start = segment.endOffset();
        }
        return start;
    }

    private boolean hasExpired(Segment segment, long nowMillis) {
        // A write that seems yet to come was made by a clock that has since been set back.
        return nowMillis - segment.newestMillis() > millis
                && Math.abs(nowMillis - segment.writtenMillis()) > Math.min(millis, GRACE_MILLIS);
    }
}
