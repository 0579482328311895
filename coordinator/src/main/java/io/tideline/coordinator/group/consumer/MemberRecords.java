package io.tideline.coordinator.group.consumer;

import io.tideline.coordinator.group.assignment.ServerAssignor;
import io.tideline.coordinator.runtime.CoordinatorRecord;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.version.RecordFormat;
import io.tideline.protocol.wire.MessageReader;
import io.tideline.protocol.wire.MessageWriter;
import io.tideline.protocol.wire.Versioned;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;

/**
 * The records of the consumer protocol's members. Each member has its own, so that a change costs no more in a large
 * group.
 */
public final class MemberRecords {
    /** A key type far from Kafka's own, so that other readers of the topic skip the record. */
    public static final int KEY = 1100;

    public record Stored(ConsumerMemberProfile profile, MemberAssignment assignment) {}

    private MemberRecords() {}

    public static CoordinatorRecord of(
            String groupId, ConsumerMemberProfile profile, MemberAssignment assignment, ClusterVersion version) {
        byte[] value = RecordFormat.CONSUMER_GROUP_MEMBER.write(version, out -> {
            ServerAssignor assignor = profile.assignor();
            out.writeNullableString(profile.instanceId());
            out.writeNullableString(profile.rackId());
            out.writeString(profile.clientId());
            out.writeString(profile.clientHost());
            out.writeString(profile.principal());
            out.writeInt32(profile.rebalanceMillis());
            out.writeArray(profile.subscription().names(), MessageWriter::writeString);
            out.writeString(profile.subscription().regex());
            out.writeString(assignor == null ? "" : assignor.label());
            out.writeInt32(assignment.epoch());
            out.writeInt32(assignment.previousEpoch());
            write(out, assignment.assigned());
            write(out, assignment.revoking());
            out.writeBool(assignment.isAway());
        });
        return new CoordinatorRecord(key(groupId, profile.memberId()), value, List.of());
    }

    public static CoordinatorRecord deletion(String groupId, String memberId) {
        return new CoordinatorRecord(key(groupId, memberId), null, List.of());
    }

    public static Stored read(String memberId, MessageReader in) {
        return new Stored(
                new ConsumerMemberProfile(
                        memberId,
                        in.readNullableString(),
                        in.readNullableString(),
                        in.readString(),
                        in.readString(),
                        in.readString(),
                        in.readInt32(),
                        new MemberSubscription(in.readArray(MessageReader::readString), in.readString()),
                        ServerAssignor.named(in.readString()).orElse(null)),
                new MemberAssignment(
                        in.readInt32(), in.readInt32(), readPartitions(in), readPartitions(in), in.readBool()));
    }

    private static byte[] key(String groupId, String memberId) {
        return Versioned.write(KEY, out -> {
            out.writeString(groupId);
            out.writeString(memberId);
        });
    }

    private static void write(MessageWriter out, Map<PartitionId, Integer> partitions) {
        record OfTopic(UUID id, List<Integer> indexes) {}
        out.writeArray(MemberAssignment.byTopic(partitions.keySet(), OfTopic::new), (into, topic) -> {
            into.writeUuid(topic.id());
            into.writeArray(topic.indexes(), (entry, index) -> {
                entry.writeInt32(index);
                entry.writeInt32(Objects.requireNonNull(partitions.get(new PartitionId(topic.id(), index))));
            });
        });
    }

    /** Not read as arrays, since a member can own more partitions than the limit on a request's elements. */
    private static Map<PartitionId, Integer> readPartitions(MessageReader in) {
        Map<PartitionId, Integer> partitions = new HashMap<>();
        for (int topics = in.readInt32(); topics > 0; topics--) {
            UUID topicId = in.readUuid();
            for (int indexes = in.readInt32(); indexes > 0; indexes--) {
                partitions.put(new PartitionId(topicId, in.readInt32()), in.readInt32());
            }
        }
        return partitions;
    }
}
