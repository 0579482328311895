package io.tideline.coordinator.group;

import io.tideline.coordinator.group.consumer.MemberRecords;
import io.tideline.coordinator.group.state.GroupRecords;
import io.tideline.coordinator.group.state.StoredGroup;
import io.tideline.coordinator.offsets.NamedPartition;
import io.tideline.coordinator.offsets.OffsetCommit;
import io.tideline.coordinator.offsets.OffsetRecords;
import io.tideline.protocol.record.BatchRecord;
import io.tideline.protocol.version.RecordFormat;
import io.tideline.protocol.wire.MalformedException;
import io.tideline.protocol.wire.MessageReader;
import org.jspecify.annotations.Nullable;

/** Receives the decoded records of the offsets topic. Null stands for a tombstone. */
interface GroupRecordReader {
    void onOffset(String groupId, NamedPartition partition, @Nullable OffsetCommit offset);

    void onGroup(String groupId, @Nullable StoredGroup group, boolean speaksConsumerProtocol);

    void onMember(String groupId, String memberId, MemberRecords.@Nullable Stored member);

    /** Throws {@link MalformedException} for a record that no coordinator wrote. */
    default void readRecord(BatchRecord record) {
        MessageReader key = GroupRecords.open(record.key());
        if (key.version() == OffsetRecords.KEY) {
            onOffset(
                    key.readString(),
                    new NamedPartition(key.readString(), key.readInt32()),
                    record.value() == null ? null : OffsetRecords.read(record));
        } else if (key.version() == GroupRecords.KEY) {
            onGroup(
                    key.readString(),
                    record.value() == null ? null : GroupRecords.read(record),
                    GroupRecords.speaksConsumerProtocol(record));
        } else if (key.version() == MemberRecords.KEY) {
            String groupId = key.readString();
            String memberId = key.readString();
            onMember(
                    groupId,
                    memberId,
                    record.value() == null
                            ? null
                            : MemberRecords.read(memberId, RecordFormat.CONSUMER_GROUP_MEMBER.open(record.value())));
        } else {
            throw new MalformedException("a key is of the unknown kind " + key.version());
        }
    }
}
