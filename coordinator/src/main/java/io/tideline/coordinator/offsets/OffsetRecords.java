package io.tideline.coordinator.offsets;

import io.tideline.coordinator.memory.UsageHistory;
import io.tideline.coordinator.runtime.CoordinatorRecord;
import io.tideline.protocol.record.BatchRecord;
import io.tideline.protocol.record.RecordHeader;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.version.RecordFormat;
import io.tideline.protocol.wire.MessageReader;
import io.tideline.protocol.wire.Versioned;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A committed offset's record in the offsets topic. Its key and value are Kafka's, and a header has what those lack. */
public final class OffsetRecords {
    public static final int KEY = 1;

    private static final int FIRST_HEADER_WITH_FIRST_COMMIT = 1;
    private static final String TOPIC_ID = "tideline.topic.id";

    private OffsetRecords() {}

    public static CoordinatorRecord of(
            String groupId, NamedPartition partition, @Nullable OffsetCommit offset, ClusterVersion version) {
        byte[] key = Versioned.write(KEY, out -> {
            out.writeString(groupId);
            out.writeString(partition.topic());
            out.writeInt32(partition.index());
        });
        if (offset == null) {
            return new CoordinatorRecord(key, null, List.of());
        }
        byte[] value = RecordFormat.OFFSET_COMMIT.write(version, out -> {
            out.writeInt64(offset.offset());
            out.writeInt32(offset.leaderEpoch());
            out.writeString(offset.metadata());
            out.writeInt64(offset.timeMillis());
        });
        byte[] header = RecordFormat.OFFSET_HEADER.write(version, out -> {
            out.writeUuid(offset.topicId());
            if (out.version() >= FIRST_HEADER_WITH_FIRST_COMMIT) {
                out.writeInt64(offset.firstCommitMillis());
            }
        });
        return new CoordinatorRecord(key, value, List.of(new RecordHeader(TOPIC_ID, header)));
    }

    public static OffsetCommit read(BatchRecord record) {
        MessageReader in = RecordFormat.OFFSET_COMMIT.open(record.value());
        MessageReader header = RecordFormat.OFFSET_HEADER.open(record.header(TOPIC_ID));
        return new OffsetCommit(
                header.readUuid(),
                in.readInt64(),
                in.readInt32(),
                in.readString(),
                in.readInt64(),
                header.version() >= FIRST_HEADER_WITH_FIRST_COMMIT ? header.readInt64() : UsageHistory.RETURNED_MILLIS);
    }
}
