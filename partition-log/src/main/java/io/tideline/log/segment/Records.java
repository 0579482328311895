package io.tideline.log.segment;

import io.netty.buffer.ByteBuf;

/** Whole batches read from a log, possibly none, and the offset that follows them. The reader releases the bytes. */
public record Records(ByteBuf bytes, long endOffset) {}
