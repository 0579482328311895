package io.tideline.log.segment;

import com.google.protobuf.ByteString;

/**
 * A truncation, worked out so fully that it can be replayed without reading the files it changes.
 *
 * @param kept what is left of the segment that becomes the last
 * @param partialBlock the bytes of {@code kept} in its last block, which the cut and later appends will write again
 */
public record Cut(long endOffset, Segment kept, ByteString partialBlock) {}
