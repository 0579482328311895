package io.tideline.coordinator.group.state;

import io.tideline.coordinator.runtime.CoordinatorRecord;
import io.tideline.protocol.record.BatchRecord;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.version.RecordFormat;
import io.tideline.protocol.wire.MessageReader;
import io.tideline.protocol.wire.Versioned;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The record that says that a group has been evicted from memory. The group's other records stay in the log, and a
 * loader drops what it has read of them. A tombstone ends the eviction.
 */
public final class EvictionRecords {
    public static final int KEY = 1101;

    /**
     * The record's value.
     *
     * @param isReloading whether the group's records are being written again. They are complete only if the tombstone
     *     follows them.
     */
    public record Stored(long evictedMillis, boolean isReloading) {}

    private EvictionRecords() {}

    public static CoordinatorRecord of(String groupId, @Nullable Stored eviction, ClusterVersion version) {
        byte[] value = eviction == null
                ? null
                : RecordFormat.GROUP_EVICTION.write(version, out -> {
                    out.writeInt64(eviction.evictedMillis());
                    out.writeBool(eviction.isReloading());
                });
        return new CoordinatorRecord(Versioned.write(KEY, out -> out.writeString(groupId)), value, List.of());
    }

    public static Stored read(BatchRecord record) {
        MessageReader in = RecordFormat.GROUP_EVICTION.open(record.value());
        return new Stored(in.readInt64(), in.readBool());
    }
}
