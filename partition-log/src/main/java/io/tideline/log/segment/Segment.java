package io.tideline.log.segment;

import io.tideline.protocol.record.RecordBatch;

/**
 * A segment file, or its first {@code sizeBytes}: whole batches that cover every offset from {@code baseOffset} to
 * {@code endOffset}.
 *
 * @param generation tells a rewritten segment's files from those that they replace; 0 for one that was appended to
 * @param thinned whether any batch has been compacted, so that another replica's copy may differ
 * @param openedMillis when a leader wrote the first batch, or later, and {@code writtenMillis} the same for the last
 */
public record Segment(
        long baseOffset,
        long endOffset,
        long generation,
        int sizeBytes,
        long maxTimestamp,
        boolean thinned,
        long openedMillis,
        long writtenMillis) {
    /**
     * The time of a write by a clock that is not trusted. It lies after every other, until a trusted clock replaces it.
     */
    public static final long UNKNOWN_TIME = Long.MAX_VALUE / 2;

    public static Segment emptyAt(long baseOffset) {
        return emptyAt(baseOffset, 0);
    }

    static Segment emptyAt(long baseOffset, long generation) {
        return new Segment(baseOffset, baseOffset, generation, 0, Long.MIN_VALUE, false, 0, 0);
    }

    public Segment plus(RecordBatch batch) {
        return new Segment(
                baseOffset,
                batch.endOffset(),
                generation,
                sizeBytes + batch.sizeInBytes(),
                Math.max(maxTimestamp, batch.maxTimestamp()),
                thinned || batch.isThinned(),
                openedMillis,
                writtenMillis);
    }

    public Segment writtenBetween(long firstMillis, long lastMillis) {
        return new Segment(
                baseOffset, endOffset, generation, sizeBytes, maxTimestamp, thinned, firstMillis, lastMillis);
    }

    /** The same file, of which only the batches below an offset count. */
    public Segment endingAt(long offset) {
        return prefix(offset, sizeBytes, maxTimestamp);
    }

    public boolean isSameFile(Segment other) {
        return baseOffset == other.baseOffset && generation == other.generation;
    }

    Segment prefix(long offset, int bytes, long greatestTimestamp) {
        return new Segment(
                baseOffset, offset, generation, bytes, greatestTimestamp, thinned, openedMillis, writtenMillis);
    }
}
