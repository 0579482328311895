package io.tideline.protocol.record;

import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record whose key, value and headers are truncated, so that its size is bounded whatever a producer has sent. */
public record ClippedRecord(
        long offset,
        long timestamp,
        @Nullable Part key,
        @Nullable Part value,
        List<Pair> headers,
        int headerCount) {

    /** {@code headerBytes} is for each header's name, and for its value. */
    public record Limits(int keyBytes, int valueBytes, int headerBytes, int headers) {}

    public record Part(ByteBuffer start, int size) {}

    public record Pair(Part name, @Nullable Part value) {}
}
