package io.tideline.integration.clients.group;

import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.Members;
import io.tideline.integration.fixture.Members.Member;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawGroup;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.TextRecords;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.internals.ConsumerProtocol;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.internals.Topic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.coordinator.group.generated.GroupMetadataKey;
import org.apache.kafka.coordinator.group.generated.GroupMetadataValue;
import org.apache.kafka.coordinator.group.generated.OffsetCommitKey;
import org.apache.kafka.coordinator.group.generated.OffsetCommitValue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CommittedOffsetsIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(FastTimers.THREE_NODES);

    private static final short OFFSET_KEY = 1;
    private static final short GROUP_KEY = 2;

    private final String topic = Names.fresh("resumed");

    @AutoClose
    private Members members;

    private RawGroup group;

    @BeforeEach
    void createTopic(Cluster cluster) {
        cluster.topics().create(Requests.topic(topic, 2, 3));
        group = RawGroup.fresh(cluster);
        members = new Members(cluster, group.id());
    }

    @Test
    void nextMemberResumesAtTheLastCommit(Cluster cluster) {
        Member first = members.add("first", topic);
        TextRecords.spread(cluster, topic, "committed");
        members.pollUntil("two records", () -> first.values().size() == 2);
        first.consumer().commitSync();
        List<String> rest = TextRecords.spread(cluster, topic, "only read");
        members.pollUntil("four records", () -> first.values().size() == 4);
        first.close();

        Member second = members.add("second", topic);
        members.pollUntil("the rest", () -> second.values().containsAll(rest));

        assertThat(second.values()).containsExactlyInAnyOrderElementsOf(rest);
    }

    @Test
    void adminClientInspectsRewindsAndDeletesAGroup(Cluster cluster) throws Exception {
        TopicPartition first = new TopicPartition(topic, 0);
        Member member = members.add("member", topic);
        members.awaitSharing(2, member);
        try (Admin admin =
                Admin.create(Map.of(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, cluster.bootstrapServers()))) {
            assertThat(admin.listGroups().all().get())
                    .map(GroupListing::groupId)
                    .containsOnlyOnce(group.id());
            ConsumerGroupDescription described = admin.describeConsumerGroups(List.of(group.id()))
                    .all()
                    .get()
                    .get(group.id());
            assertThat(described.groupState()).isEqualTo(GroupState.STABLE);
            assertThat(described.members())
                    .flatMap(each -> each.assignment().topicPartitions())
                    .hasSize(2);

            member.close();
            admin.alterConsumerGroupOffsets(group.id(), Map.of(first, new OffsetAndMetadata(3)))
                    .all()
                    .get();
            assertThat(admin.listConsumerGroupOffsets(group.id())
                            .partitionsToOffsetAndMetadata()
                            .get())
                    .containsExactly(entry(first, new OffsetAndMetadata(3)));

            admin.deleteConsumerGroups(List.of(group.id())).all().get();
            assertThat(group.state()).isEqualTo("Dead");
        }
    }

    @Test
    void lagMonitorDecodesTheOffsetsTopicWithKafkasOwnClasses(Cluster cluster) {
        long beganMs = System.currentTimeMillis();
        OffsetCommitKey offsetKey =
                new OffsetCommitKey().setGroup(group.id()).setTopic(topic).setPartition(1);
        GroupMetadataKey groupKey = new GroupMetadataKey().setGroup(group.id());
        Member member = members.add("watched", topic);
        members.awaitSharing(2, member);
        member.consumer()
                .commitSync(Map.of(new TopicPartition(topic, 1), new OffsetAndMetadata(42, Optional.of(0), "note")));

        Map<ApiMessage, ApiMessage> stored = readOffsetsTopic(cluster);

        OffsetCommitValue commit = (OffsetCommitValue) stored.get(offsetKey);
        assertThat(commit.offset()).isEqualTo(42);
        assertThat(commit.leaderEpoch()).isZero();
        assertThat(commit.metadata()).isEqualTo("note");
        assertThat(commit.commitTimestamp()).isBetween(beganMs, System.currentTimeMillis());
        GroupMetadataValue state = (GroupMetadataValue) stored.get(groupKey);
        assertThat(state.protocolType()).isEqualTo("consumer");
        assertThat(state.protocol()).isEqualTo("range");
        assertThat(state.generation()).isEqualTo(member.generation());
        assertThat(state.members()).singleElement().satisfies(only -> {
            assertThat(only.memberId())
                    .isEqualTo(state.leader())
                    .isEqualTo(member.consumer().groupMetadata().memberId());
            assertThat(only.clientId()).isEqualTo("watched");
            assertThat(only.sessionTimeout()).isEqualTo(FastTimers.MAX_SESSION_MS);
            assertThat(ConsumerProtocol.deserializeSubscription(ByteBuffer.wrap(only.subscription()))
                            .topics())
                    .containsExactly(topic);
            assertThat(ConsumerProtocol.deserializeAssignment(ByteBuffer.wrap(only.assignment()))
                            .partitions())
                    .hasSize(2);
        });

        member.close();
        assertThat(group.delete()).isEqualTo(Errors.NONE);
        assertThat(readOffsetsTopic(cluster)).doesNotContainKeys(offsetKey, groupKey);
    }

    @Test
    void offsetsTopicIsInternalAndTakesNoWritesFromClients(Cluster cluster) {
        String name = Topic.GROUP_METADATA_TOPIC_NAME;
        RawPartition partition =
                new RawPartition(name, Uuid.ZERO_UUID, 0, cluster.topics().leader(name, 0));
        MemoryRecords keyed = MemoryRecords.withRecords(Compression.NONE, new SimpleRecord(new byte[2], new byte[2]));

        assertThat(partition
                        .node()
                        .call(Requests.metadata(name), 12, MetadataResponseData.class)
                        .topics()
                        .find(name)
                        .isInternal())
                .isTrue();
        assertThatError(partition.produce(keyed).errorCode()).isEqualTo(Errors.INVALID_TOPIC_EXCEPTION);
        assertThatError(partition.deleteBefore(0).errorCode()).isEqualTo(Errors.INVALID_TOPIC_EXCEPTION);
    }

    /** The newest value of each key that has one, over every group that the cluster has seen. */
    private static Map<ApiMessage, ApiMessage> readOffsetsTopic(Cluster cluster) {
        Map<ApiMessage, ApiMessage> newest = new HashMap<>();
        for (ConsumerRecord<byte[], byte[]> record :
                TextRecords.readToEnd(cluster, Topic.GROUP_METADATA_TOPIC_NAME, new ByteArrayDeserializer())) {
            ByteBufferAccessor keyBytes = new ByteBufferAccessor(ByteBuffer.wrap(record.key()));
            short type = keyBytes.readShort();
            assertThat(type).isIn(OFFSET_KEY, GROUP_KEY);
            ApiMessage key =
                    read(type == OFFSET_KEY ? new OffsetCommitKey() : new GroupMetadataKey(), keyBytes, (short) 0);
            if (record.value() == null) {
                newest.remove(key);
            } else {
                ByteBufferAccessor value = new ByteBufferAccessor(ByteBuffer.wrap(record.value()));
                newest.put(
                        key,
                        read(
                                type == OFFSET_KEY ? new OffsetCommitValue() : new GroupMetadataValue(),
                                value,
                                value.readShort()));
            }
        }
        return newest;
    }

    private static ApiMessage read(ApiMessage message, ByteBufferAccessor bytes, short version) {
        assertThat(version).isBetween(message.lowestSupportedVersion(), message.highestSupportedVersion());
        message.read(bytes, version);
        assertThat(bytes.remaining()).as("bytes after %s", message).isZero();
        return message;
    }
}
