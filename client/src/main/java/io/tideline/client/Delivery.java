package io.tideline.client;

/** One record's future, with what is needed to complete it. */
final class Delivery extends Result<Receipt> {
    /** This object, its place in a list, and its receipt. */
    static final int OVERHEAD_BYTES = 80;

    private final long timestampMillis;
    private final int reservedBytes;

    Delivery(Loop loop, long timestampMillis, int reservedBytes) {
        super(loop);
        this.timestampMillis = timestampMillis;
        this.reservedBytes = reservedBytes;
    }

    long timestampMillis() {
        return timestampMillis;
    }

    int reservedBytes() {
        return reservedBytes;
    }
}
