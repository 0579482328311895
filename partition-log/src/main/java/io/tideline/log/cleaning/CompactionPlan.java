package io.tideline.log.cleaning;

import io.tideline.log.segment.Segment;
import io.tideline.log.state.LogView;
import java.util.Optional;

/**
 * A compaction that is due.
 *
 * @param endOffset the end of the last segment that it covers
 * @param purgeBelow the tombstones below this offset go
 * @param dirtyRatio the share of its bytes that has never been compacted
 */
record CompactionPlan(long endOffset, long purgeBelow, double dirtyRatio) {
    /** {@code wantedOffset} is how far the leader's tombstones need this replica to have been compacted. */
    static Optional<CompactionPlan> of(LogView log, CompactionRules rules, long wantedOffset, long nowMillis) {
        long cleanedOffset = log.cleaned().offset();
        long end = log.firstStoredOffset();
        long allBytes = 0;
        long dirtyBytes = 0;
        boolean overdue = false;
        for (Segment segment : log.segmentsBelow(log.lastSegment().baseOffset())) {
            boolean dirty = segment.endOffset() > cleanedOffset;
            // A record that is not committed may yet be cut off or aborted, and so must not have pushed out an older
            // one.
            if (segment.endOffset() > log.lastStableOffset()
                    || (dirty
                            && rules.minLagMillis() > 0
                            && nowMillis - segment.writtenMillis() < rules.minLagMillis())) {
                break;
            }
            end = segment.endOffset();
            allBytes += segment.sizeBytes();
            dirtyBytes += dirty ? segment.sizeBytes() : 0;
            overdue |= dirty
                    && (cleanedOffset < wantedOffset || nowMillis - segment.openedMillis() >= rules.maxLagMillis());
        }
        long purgeBelow = log.cleaned().purgeableBelow(log.bounds().purgeFloor(), nowMillis - rules.tombstoneMillis());
        double dirtyRatio = (double) dirtyBytes / Math.max(1, allBytes);
        boolean due = overdue || dirtyRatio > rules.minDirtyRatio() || (purgeBelow > 0 && purgeBelow <= end);
        return due
                ? Optional.of(new CompactionPlan(end, purgeBelow <= end ? purgeBelow : 0, dirtyRatio))
                : Optional.empty();
    }
}
