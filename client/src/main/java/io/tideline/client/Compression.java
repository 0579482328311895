package io.tideline.client;

/** How a producer compresses each batch. A consumer reads all of them. */
public enum Compression {
    /** No compression. */
    NONE,
    /** Slow, and the only one that needs no native library. */
    GZIP,
    /** Quick. */
    SNAPPY,
    /** The quickest. */
    LZ4,
    /** The smallest, at a moderate cost. */
    ZSTD
}
