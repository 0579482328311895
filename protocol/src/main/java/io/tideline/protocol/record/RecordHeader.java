package io.tideline.protocol.record;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One header of a record. The value is not copied, and is compared by content. */
@SuppressWarnings("ArrayRecordComponent")
public record RecordHeader(String key, byte @Nullable [] value) {
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RecordHeader that && key.equals(that.key) && Arrays.equals(value, that.value);
    }

    @Override
    public int hashCode() {
        return 31 * key.hashCode() + Arrays.hashCode(value);
    }

    @Override
    public String toString() {
        return key + "=" + BatchRecord.describe(value);
    }
}
