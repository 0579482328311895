package io.tideline.log.segment;

import com.google.protobuf.ByteString;

/**
 * A truncation, worked out so fully that it can be replayed without reading the files it changes.
 *
 * @param kept what is left of the segment that becomes the last
 * @param partialBlock the bytes of {@code kept} in its last block, which the truncation and later appends will write
 *     again
 */
public record Truncation(Segment kept, ByteString partialBlock) {
    /** The truncation of a segment that cannot be read. Its file stays as it is, and the log goes on in a new one. */
    public static Truncation startingSegmentAt(long offset) {
        return new Truncation(Segment.emptyAt(offset), ByteString.EMPTY);
    }

    public long endOffset() {
        return kept.endOffset();
    }
}
