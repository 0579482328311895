package io.tideline.cli.produce;

import io.tideline.client.Header;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one line of the input says about its record. A null partition or timestamp is left to the producer. */
@SuppressWarnings("ArrayRecordComponent")
record InputRecord(
        byte @Nullable [] key,
        byte @Nullable [] value,
        List<Header> headers,
        @Nullable Integer partition,
        @Nullable Instant timestamp) {

    static InputRecord of(byte @Nullable [] key, byte @Nullable [] value) {
        return new InputRecord(key, value, List.of(), null, null);
    }

    /** Whether the timestamp has ten digits, which suggests epoch seconds rather than milliseconds. */
    boolean seemsTimedInSeconds() {
        return timestamp != null
                && timestamp.toEpochMilli() >= 1_000_000_000L
                && timestamp.toEpochMilli() < 10_000_000_000L;
    }
}
