package io.tideline.protocol.offset;

import java.util.OptionalLong;

/** A partition's offsets, from its oldest record to its high watermark. */
public record OffsetRange(long start, long end) {

    /** Where a reset to this offset leads. */
    public long nearest(long offset) {
        return Math.max(start, Math.min(end, offset));
    }

    /** What has been deleted is no longer waiting for a group, and where it has committed nothing all the rest is. */
    public long lagOf(OptionalLong committed) {
        return Math.max(0, end - nearest(committed.orElse(start)));
    }
}
