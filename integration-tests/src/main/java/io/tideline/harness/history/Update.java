package io.tideline.harness.history;

import java.util.SplittableRandom;

/** What the record with a certain number does to a compacted topic. */
public record Update(long key, boolean isTombstone) {
    private static final int RECORDS_PER_KEY = 8;
    private static final int BUSY_KEYS = 20;

    /**
     * Most records go to a few keys that are soon left alone, so that no later write hides what the cleaner made of them.
     * The rest go to any earlier key, whose last record may be in a segment that was cleaned long ago.
     */
    public static Update of(long sequence) {
        SplittableRandom random = new SplittableRandom(sequence);
        long firstBusy = sequence / RECORDS_PER_KEY;
        long key = random.nextInt(5) == 0 ? random.nextLong(firstBusy + 1) : firstBusy + random.nextInt(BUSY_KEYS);
        return new Update(key, random.nextInt(4) == 0);
    }
}
