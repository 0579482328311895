package io.tideline.coordinator.group;

import io.tideline.coordinator.group.consumer.MemberRecords;
import io.tideline.coordinator.group.state.EvictionRecords;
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
    /** The records of a group that is not wanted are passed over without being decoded. */
    default boolean wants(String groupId) {
        return true;
    }

    default void onOffset(String groupId, NamedPartition partition, @Nullable OffsetCommit offset) {}

    default void onGroup(String groupId, @Nullable StoredGroup group, boolean speaksConsumerProtocol) {}

    default void onMember(String groupId, String memberId, MemberRecords.@Nullable Stored member) {}

    default void onEviction(String groupId, EvictionRecords.@Nullable Stored eviction) {}

    /** Returns false for a record that no coordinator wrote. */
    default boolean readRecord(BatchRecord record) {
        try {
            MessageReader key = GroupRecords.open(record.key());
            String groupId = key.readString();
            return !wants(groupId) || readRest(groupId, key, record);
        } catch (MalformedException foreign) {
            return false;
        }
    }

    private boolean readRest(String groupId, MessageReader key, BatchRecord record) {
        boolean isTombstone = record.value() == null;
        switch (key.version()) {
            case OffsetRecords.KEY ->
                onOffset(
                        groupId,
                        new NamedPartition(key.readString(), key.readInt32()),
                        isTombstone ? null : OffsetRecords.read(record));
            case GroupRecords.KEY ->
                onGroup(
                        groupId,
                        isTombstone ? null : GroupRecords.read(record),
                        GroupRecords.speaksConsumerProtocol(record));
            case MemberRecords.KEY -> {
                String memberId = key.readString();
                onMember(
                        groupId,
                        memberId,
                        isTombstone
                                ? null
                                : MemberRecords.read(
                                        memberId, RecordFormat.CONSUMER_GROUP_MEMBER.open(record.value())));
            }
            case EvictionRecords.KEY -> onEviction(groupId, isTombstone ? null : EvictionRecords.read(record));
            default -> {
                return false;
            }
        }
        return true;
    }
}
