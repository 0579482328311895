package io.tideline.integration.security;

import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.cluster.TidelineDistribution;
import io.tideline.harness.process.Workspace;
import io.tideline.harness.wire.Requests;
import io.tideline.harness.wire.WireConnection;
import io.tideline.integration.fixture.Members;
import io.tideline.integration.fixture.RawGroup;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.WorkspaceExtension;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData.JoinGroupRequestProtocol;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupResponseData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** One small node, and throw-away groups whose offsets come to more than its whole heap. */
@Slow
@ExtendWith(WorkspaceExtension.class)
@TidelineOnly("It is about Tideline's limits")
class GroupFloodIT {
    private static final String TOPIC = "quiet";
    private static final int PARTITIONS = 100;
    private static final int GROUPS = 4_870;

    @Test
    void nobodyIsRefusedAndEveryGroupKeepsItsOffsets(Workspace workspace) throws Exception {
        Cluster cluster = Cluster.start(
                new TidelineDistribution("-Xmx128m -XX:TieredStopAtLevel=1"),
                ClusterSpec.ofNodes(1).with("group.initial.rebalance.delay.ms", 0),
                workspace);
        ClusterNode node = cluster.node(1);
        cluster.topics().create(Requests.topic(TOPIC, PARTITIONS, 1));
        RawGroup billing = RawGroup.find(cluster, "billing");

        try (WireConnection connection = node.connect()) {
            runOnce(connection, billing);
            IntStream.range(0, GROUPS).forEach(number -> runOnce(connection, new RawGroup("once-" + number, node)));
        }

        try (Members live = new Members(cluster, "live")) {
            Members.Member member = live.add("live", TOPIC);
            live.awaitSharing(PARTITIONS, member);
            member.consumer().commitSync(Map.of(new TopicPartition(TOPIC, 0), new OffsetAndMetadata(0)));
        }
        assertThat(TidelineDistribution.metric(node, "tideline_group_evictions_total"))
                .isGreaterThan(4_000);
        assertThat(TidelineDistribution.metric(node, "tideline_group_memory_bytes"))
                .isLessThan(TidelineDistribution.metric(node, "tideline_group_memory_limit_bytes"));
        cluster.requireNoCrash();

        node.stop();
        cluster.heal();

        assertThat(RawGroup.find(cluster, "billing").offsets()).hasSize(PARTITIONS);
        assertThat(RawGroup.find(cluster, "live").committed(TOPIC)).isZero();
        try (Admin admin =
                Admin.create(Map.of(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, cluster.bootstrapServers()))) {
            assertThat(admin.listGroups().all().get())
                    .map(GroupListing::groupId)
                    .doesNotContain("once-2000");
            assertThat(admin.listConsumerGroupOffsets("once-2000")
                            .partitionsToOffsetAndMetadata()
                            .get())
                    .hasSize(PARTITIONS);
        }
    }

    /** Joins, commits for every partition, and leaves. */
    private static void runOnce(WireConnection connection, RawGroup group) {
        JoinGroupRequestData join = new JoinGroupRequestData()
                .setGroupId(group.id())
                .setProtocolType("consumer")
                .setSessionTimeoutMs(45_000)
                .setRebalanceTimeoutMs(45_000);
        join.protocols().add(new JoinGroupRequestProtocol().setName("range"));
        JoinGroupResponseData joined = connection.call(join, 3, JoinGroupResponseData.class);
        assertThatError(joined.errorCode()).isEqualTo(Errors.NONE);

        SyncGroupRequestData sync = new SyncGroupRequestData()
                .setGroupId(group.id())
                .setMemberId(joined.memberId())
                .setGenerationId(joined.generationId());
        assertThatError(connection.call(sync, 2, SyncGroupResponseData.class).errorCode())
                .isEqualTo(Errors.NONE);

        OffsetCommitRequestData commit = group.commitRequest(
                        TOPIC,
                        IntStream.range(0, PARTITIONS)
                                .mapToObj(partition -> RawGroup.offset(partition, 0))
                                .toArray(OffsetCommitRequestPartition[]::new))
                .setMemberId(joined.memberId())
                .setGenerationIdOrMemberEpoch(joined.generationId());
        OffsetCommitResponseData committed =
                connection.call(commit, RawGroup.COMMIT_VERSION, OffsetCommitResponseData.class);
        assertThatError(committed.topics().get(0).partitions().get(0).errorCode())
                .isEqualTo(Errors.NONE);

        LeaveGroupRequestData leave =
                new LeaveGroupRequestData().setGroupId(group.id()).setMemberId(joined.memberId());
        assertThatError(connection.call(leave, 2, LeaveGroupResponseData.class).errorCode())
                .isEqualTo(Errors.NONE);
    }
}
