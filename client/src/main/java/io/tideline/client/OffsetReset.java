package io.tideline.client;

/** Where a consumer starts when nothing is committed, and where it goes when its offset no longer exists. */
public enum OffsetReset {
    /** At the oldest record, so that nothing is skipped. After a truncation, where the log changed. */
    EARLIEST,
    /** After the newest record. After a truncation, where the log changed. */
    LATEST,
    /** Nowhere: polls throw {@link NoPositionException} until the consumer seeks. */
    FAIL
}
