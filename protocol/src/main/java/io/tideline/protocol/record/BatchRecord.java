package io.tideline.protocol.record;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One record, copied out of its batch. Key and value are compared by content. */
@SuppressWarnings("ArrayRecordComponent")
public record BatchRecord(
        long offset, long timestamp, byte @Nullable [] key, byte @Nullable [] value, List<RecordHeader> headers) {
    /** The value of the first header with this name, and null if there is none. */
    public byte @Nullable [] header(String name) {
        for (RecordHeader header : headers) {
            if (header.key().equals(name)) {
                return header.value();
            }
        }
        return null;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BatchRecord that
                && offset == that.offset
                && timestamp == that.timestamp
                && Arrays.equals(key, that.key)
                && Arrays.equals(value, that.value)
                && headers.equals(that.headers);
    }

    @Override
    public int hashCode() {
        return Objects.hash(offset, timestamp, Arrays.hashCode(key), Arrays.hashCode(value), headers);
    }

    @Override
    public String toString() {
        return "BatchRecord[offset=%d, timestamp=%d, key=%s, value=%s, headers=%s]"
                .formatted(offset, timestamp, describe(key), describe(value), headers);
    }

    /** Gives the size alone, so that users' data stays out of logs. */
    static String describe(byte @Nullable [] bytes) {
        return bytes == null ? "null" : bytes.length + " bytes";
    }
}
