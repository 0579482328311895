package io.tideline.log.state;

/**
 * How far retention and compaction have got in a log.
 *
 * @param startOffset the records below this are deleted
 * @param cleanedOffset no key has two records below this
 * @param purgeFloor every replica has been compacted up to here, so no value is left for a tombstone below it to hide
 */
public record LogBounds(long startOffset, long cleanedOffset, long purgeFloor) {
    public static final LogBounds NONE = new LogBounds(0, 0, 0);

    /**
     * Whether the log may hold values whose tombstones lie below a floor, as one that was restored from a backup may.
     */
    public boolean fallsShortOf(long floor) {
        return Math.max(cleanedOffset, purgeFloor) < floor;
    }
}
