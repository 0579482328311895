package io.tideline.client;

import io.tideline.protocol.record.Header;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A record as bytes, before it is in a batch.
 *
 * @param partitioner from the number of partitions to the one for this record; null leaves it to the key
 */
@SuppressWarnings("ArrayRecordComponent")
record SerializedRecord(
        byte @Nullable [] key,
        byte @Nullable [] value,
        List<Header> headers,
        @Nullable IntUnaryOperator partitioner,
        Delivery delivery) {
    int maxSizeInBytes() {
        return delivery.reservedBytes() - Delivery.OVERHEAD_BYTES;
    }

    /** For one that is kept after {@code send} has returned, when the user may reuse the arrays. */
    SerializedRecord copy() {
        return new SerializedRecord(
                copyOf(key),
                copyOf(value),
                headers.stream()
                        .map(header -> new Header(header.key(), copyOf(header.value())))
                        .toList(),
                partitioner,
                delivery);
    }

    private static byte @Nullable [] copyOf(byte @Nullable [] bytes) {
        return bytes == null ? null : bytes.clone();
    }
}
