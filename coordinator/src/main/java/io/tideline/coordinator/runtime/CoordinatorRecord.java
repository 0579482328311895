package io.tideline.coordinator.runtime;

import io.tideline.protocol.record.RecordHeader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record to be written to an internal topic. A null value makes it a tombstone. */
@SuppressWarnings("ArrayRecordComponent")
public record CoordinatorRecord(byte[] key, byte @Nullable [] value, List<RecordHeader> headers) {
    int sizeBytes() {
        return key.length + (value == null ? 0 : value.length);
    }
}
