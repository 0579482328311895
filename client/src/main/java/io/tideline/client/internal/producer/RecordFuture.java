package io.tideline.client.internal.producer;

import io.tideline.client.Receipt;
import io.tideline.client.internal.ClientFuture;
import io.tideline.client.internal.ClientLoop;

/** One record's future, with what is needed to complete it. */
public final class RecordFuture extends ClientFuture<Receipt> {
    /** This object, its place in a list, and its receipt. */
    static final int OVERHEAD_BYTES = 80;

    private final long timestampMillis;
    private final int reservedBytes;

    RecordFuture(ClientLoop loop, long timestampMillis, int reservedBytes) {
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
