package io.tideline.client.internal.producer;

import io.tideline.protocol.record.RecordHeader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record as bytes, before it is in a batch.
 *
 * @param partition the one that the user has named, or {@link #ANY_PARTITION}
 */
@SuppressWarnings("ArrayRecordComponent")
record SerializedRecord(
        byte @Nullable [] key,
        byte @Nullable [] value,
        List<RecordHeader> headers,
        int partition,
        RecordFuture delivery) {
    static final int ANY_PARTITION = -1;

    int maxSizeInBytes() {
        return delivery.reservedBytes() - RecordFuture.OVERHEAD_BYTES;
    }

    /** For one that is kept after {@code send} has returned, when the user may reuse the arrays. */
    SerializedRecord copy() {
        return new SerializedRecord(
                copyOf(key),
                copyOf(value),
                headers.stream()
                        .map(header -> new RecordHeader(header.key(), copyOf(header.value())))
                        .toList(),
                partition,
                delivery);
    }

    private static byte @Nullable [] copyOf(byte @Nullable [] bytes) {
        return bytes == null ? null : bytes.clone();
    }
}
