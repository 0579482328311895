package io.tideline.log.aborts;

import io.tideline.log.format.Stored;

/**
 * What a log remembers of one file of its abort index. The file has an entry for each abort marker from
 * {@code baseOffset} to {@code endOffset}.
 *
 * @param firstOffset where the earliest of those transactions begins, which may be in an earlier segment
 */
public record AbortFile(long baseOffset, long firstOffset, long endOffset, int entries) {
    /** A file is read whole. */
    static final int MAX_ENTRIES = 4096;

    static AbortFile startingWith(AbortedTransaction abort) {
        return new AbortFile(abort.markerOffset(), abort.firstOffset(), abort.endOffset(), 1);
    }

    static AbortFile fromStored(Stored.AbortFile stored) {
        return new AbortFile(
                stored.getBaseOffset(), stored.getFirstOffset(), stored.getEndOffset(), stored.getEntries());
    }

    AbortFile plus(AbortedTransaction abort) {
        return new AbortFile(baseOffset, Math.min(firstOffset, abort.firstOffset()), abort.endOffset(), entries + 1);
    }

    Stored.AbortFile toStored() {
        return Stored.AbortFile.newBuilder()
                .setBaseOffset(baseOffset)
                .setFirstOffset(firstOffset)
                .setEndOffset(endOffset)
                .setEntries(entries)
                .build();
    }
}
