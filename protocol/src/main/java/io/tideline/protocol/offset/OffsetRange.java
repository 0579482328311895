package io.tideline.protocol.offset;

import java.util.OptionalLong;

/** A partition's offsets, from its oldest record to its high watermark. */
public record OffsetRange(long start, long end) {

    /** Clamps an offset to the range, as an offset reset does. */
    public long nearest(long offset) {
        return Math.max(start, Math.min(end, offset));
    }

    /** A group's lag. Deleted records do not count, and with no committed offset all remaining records do. */
    public long lagOf(OptionalLong committed) {
        return Math.max(0, end - nearest(committed.orElse(start)));
    }
}
