package io.tideline.log.cleaning;

import io.tideline.log.segment.Segment;
import io.tideline.log.state.LogView;
import java.util.function.Predicate;

/**
 * How long records are kept, and how many bytes of them in one partition. The limit that is reached first applies.
 *
 * @param byCreateTime whether a record's age counts from its own timestamp, and not from its write
 */
public record Retention(long millis, long bytes, boolean byCreateTime) {
    public static final Retention FOR_EVER = new Retention(Long.MAX_VALUE, Long.MAX_VALUE);

    /** Records whose timestamps are past their time on arrival can still be read for this long. */
    private static final long GRACE_MILLIS = 20_000;

    public Retention(long millis, long bytes) {
        this(millis, bytes, false);
    }

    /** The log start offset that retention.ms calls for. No segment that ends after the offset {@code limit} is deleted. */
    public long startByAge(LogView log, long limit, long nowMillis) {
        return startAfter(log, limit, segment -> hasExpired(segment, nowMillis));
    }

    /** The same for retention.bytes. A segment goes only if those that remain still have that many bytes. */
    public long startBySize(LogView log, long limit) {
        if (bytes == Long.MAX_VALUE) {
            return log.startOffset();
        }
        long leftBytes = log.segmentsBelow(log.endOffset()).stream()
                .mapToLong(Segment::sizeBytes)
                .sum();
        long start = log.startOffset();
        for (Segment segment : log.segmentsBelow(log.endOffset())) {
            leftBytes -= segment.sizeBytes();
            if (segment.endOffset() > limit || leftBytes < bytes) {
                break;
            }
            start = segment.endOffset();
        }
        return start;
    }

    /** Where a log starts without its first segments, as far as they are due and end by {@code limit}. */
    public static long startAfter(LogView log, long limit, Predicate<Segment> isDue) {
        long start = log.startOffset();
        for (Segment segment : log.segmentsBelow(log.endOffset())) {
            if (segment.endOffset() > limit || !isDue.test(segment)) {
                break;
            }
            start = segment.endOffset();
        }
        return start;
    }

    private boolean hasExpired(Segment segment, long nowMillis) {
        long sinceWriteMillis = nowMillis - segment.writtenMillis();
        return sinceWriteMillis > millis
                || (byCreateTime
                        && segment.maxTimestamp() >= 0
                        && nowMillis - segment.maxTimestamp() > millis
                        && sinceWriteMillis > GRACE_MILLIS);
    }
}
