package io.tideline.broker.coordinator;

import io.tideline.protocol.record.Header;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record to be written to an internal topic. With no value it deletes its key. */
@SuppressWarnings("ArrayRecordComponent")
public record CoordinatorRecord(byte[] key, byte @Nullable [] value, List<Header> headers) {
    int sizeBytes() {
        return key.length + (value == null ? 0 : value.length);
    }
}
