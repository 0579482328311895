package io.tideline.log.cleaning;

import io.tideline.log.store.SegmentLimits;
import java.util.Optional;

/** How a topic's logs are cut into segments, and what is removed from them. */
public record LogPolicy(SegmentLimits segments, Optional<Retention> retention, Optional<CompactionRules> compaction) {
    /** Every segment costs two files and an entry in each checkpoint. */
    private static final long SHORTEST_SEGMENT_MILLIS = 1_000;

    private static final int SMALLEST_SEGMENT_BYTES = 1 << 20;

    /** Only whole segments are cleaned, so none may span more than the retention or the longest compaction lag. */
    public static LogPolicy of(
            SegmentLimits asked, Optional<Retention> retention, Optional<CompactionRules> compaction) {
        Retention kept = retention.orElse(Retention.FOR_EVER);
        long lagMillis = compaction.map(CompactionRules::maxLagMillis).orElse(Long.MAX_VALUE);
        return new LogPolicy(
                new SegmentLimits(
                        (int) Math.min(asked.bytes(), Math.max(SMALLEST_SEGMENT_BYTES, kept.bytes())),
                        Math.max(
                                SHORTEST_SEGMENT_MILLIS, Math.min(asked.millis(), Math.min(kept.millis(), lagMillis)))),
                retention,
                compaction);
    }
}
