package io.tideline.log.disk;

import java.nio.ByteBuffer;

/** The unit of direct I/O, and the most that a torn write is taken to damage around the bytes it was given. */
public final class Blocks {
    public static final int BYTES = 4096;

    private Blocks() {}

    public static long roundDown(long position) {
        return position & -BYTES;
    }

    public static long roundUp(long position) {
        return roundDown(position + BYTES - 1);
    }

    /** Zeroed, aligned, off-heap memory for a whole number of blocks. */
    public static ByteBuffer allocate(int bytes) {
        return ByteBuffer.allocateDirect(bytes + BYTES).alignedSlice(BYTES).slice(0, bytes);
    }
}
