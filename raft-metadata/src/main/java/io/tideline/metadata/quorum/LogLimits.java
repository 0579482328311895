package io.tideline.metadata.quorum;

/** How much log is kept. Ratis drops whole segments, once a snapshot covers them. */
record LogLimits(int entriesPerSnapshot, int segmentBytes) {
    static final LogLimits STANDARD = new LogLimits(2048, 1 << 20);
}
