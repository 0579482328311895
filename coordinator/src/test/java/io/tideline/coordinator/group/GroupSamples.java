package io.tideline.coordinator.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.coordinator.golden.Samples;
import io.tideline.coordinator.group.assignment.ServerAssignor;
import io.tideline.coordinator.group.consumer.ConsumerMemberProfile;
import io.tideline.coordinator.group.consumer.MemberAssignment;
import io.tideline.coordinator.group.consumer.MemberRecords;
import io.tideline.coordinator.group.consumer.MemberSubscription;
import io.tideline.coordinator.group.state.ClassicMemberProfile;
import io.tideline.coordinator.group.state.EvictionRecords;
import io.tideline.coordinator.group.state.GroupRecords;
import io.tideline.coordinator.group.state.Rebalance;
import io.tideline.coordinator.group.state.RebalanceDetail;
import io.tideline.coordinator.group.state.StoredGroup;
import io.tideline.coordinator.offsets.NamedPartition;
import io.tideline.coordinator.offsets.OffsetCommit;
import io.tideline.coordinator.offsets.OffsetRecords;
import io.tideline.coordinator.runtime.CoordinatorRecord;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.RecordBatchBuilder;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.version.Feature;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** One record of each kind in the offsets topic. Each is also read back. */
public final class GroupSamples {
    private static final NamedPartition ORDERS = new NamedPartition("orders", 3);
    private static final UUID ORDERS_ID = new UUID(1, 2);

    private GroupSamples() {}

    public static void of(ClusterVersion version, Samples samples) {
        Map<String, CoordinatorRecord> changes = new LinkedHashMap<>();
        changes.put(
                "offset",
                OffsetRecords.of("billing", ORDERS, new OffsetCommit(ORDERS_ID, 4, 5, "so far", 6, 2), version));
        changes.put("offset-deleted", OffsetRecords.of("billing", ORDERS, null, version));
        changes.put("classic-group", GroupRecords.ofGroup("billing", classicGroup(), version));
        if (version.has(Feature.STORED_LAST_TOPICS)) {
            changes.put(
                    "empty-group",
                    GroupRecords.ofGroup(
                            "billing",
                            new StoredGroup("consumer", 4, null, null, 5, List.of(), null, List.of(ORDERS_ID)),
                            version));
        }
        changes.put("group-deleted", GroupRecords.ofGroup("billing", null, version));
        for (Rebalance.Cause cause : Rebalance.Cause.values()) {
            StoredGroup group = new StoredGroup(
                    "consumer",
                    4,
                    null,
                    null,
                    5,
                    List.of(),
                    new Rebalance(cause, RebalanceDetail.plain("Why."), 6),
                    List.of());
            changes.put("consumer-group-" + cause, GroupRecords.ofConsumerGroup("billing", group, version));
        }
        for (ServerAssignor assignor : ServerAssignor.values()) {
            changes.put(
                    "member-" + assignor,
                    MemberRecords.of(
                            "billing",
                            new ConsumerMemberProfile(
                                    "member",
                                    "instance",
                                    "rack",
                                    "client",
                                    "/host",
                                    "User:alice",
                                    4,
                                    new MemberSubscription(List.of("orders"), "o.*"),
                                    assignor),
                            new MemberAssignment(
                                    5,
                                    6,
                                    Map.of(new PartitionId(ORDERS_ID, 3), 7),
                                    Map.of(new PartitionId(ORDERS_ID, 8), 9),
                                    true),
                            version));
        }
        changes.put("member-deleted", MemberRecords.deletion("billing", "member"));
        if (version.has(Feature.GROUP_EVICTION)) {
            changes.put("evicted", EvictionRecords.of("billing", new EvictionRecords.Stored(5, false), version));
            changes.put("reloading", EvictionRecords.of("billing", new EvictionRecords.Stored(5, true), version));
            changes.put("eviction-ended", EvictionRecords.of("billing", null, version));
        }

        changes.forEach((name, change) -> {
            samples.add(name, batchOf(change).bytes());
            Rewriter rewriter = new Rewriter(version);
            batchOf(change).forEachRecord(rewriter::readRecord);
            assertThat(batchOf(rewriter.change).bytes())
                    .as("%s, read and written again", name)
                    .isEqualTo(batchOf(change).bytes());
        });
    }

    static RecordBatch batchOf(CoordinatorRecord change) {
        return new RecordBatchBuilder()
                .add(0, change.key(), change.value(), change.headers())
                .build();
    }

    private static StoredGroup classicGroup() {
        ClassicMemberProfile profile = new ClassicMemberProfile(
                "instance", "client", "/host", 7, 8, Map.of("range", ByteBuffer.wrap(new byte[] {9})));
        return new StoredGroup(
                "consumer",
                4,
                "range",
                "member",
                5,
                List.of(new StoredGroup.Assigned("member", profile, ByteBuffer.wrap(new byte[] {10}))),
                new Rebalance(Rebalance.Cause.MEMBER_JOINED, new RebalanceDetail("Why.", "orders", "Hidden."), 6),
                List.of());
    }

    /** Writes again what it is told. */
    static final class Rewriter implements GroupRecordReader {
        private final ClusterVersion version;
        CoordinatorRecord change;

        Rewriter(ClusterVersion version) {
            this.version = version;
        }

        @Override
        public void onOffset(String groupId, NamedPartition partition, OffsetCommit offset) {
            change = OffsetRecords.of(groupId, partition, offset, version);
        }

        @Override
        public void onGroup(String groupId, StoredGroup group, boolean speaksConsumerProtocol) {
            change = speaksConsumerProtocol
                    ? GroupRecords.ofConsumerGroup(groupId, group, version)
                    : GroupRecords.ofGroup(groupId, group, version);
        }

        @Override
        public void onEviction(String groupId, EvictionRecords.Stored eviction) {
            change = EvictionRecords.of(groupId, eviction, version);
        }

        @Override
        public void onMember(String groupId, String memberId, MemberRecords.Stored member) {
            change = member == null
                    ? MemberRecords.deletion(groupId, memberId)
                    : MemberRecords.of(groupId, member.profile(), member.assignment(), version);
        }
    }
}
