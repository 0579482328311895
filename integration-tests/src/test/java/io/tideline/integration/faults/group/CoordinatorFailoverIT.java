package io.tideline.integration.faults.group;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.wire.LastRebalance;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.Members;
import io.tideline.integration.fixture.Members.Member;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawGroup;
import io.tideline.integration.fixture.TextRecords;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.testkit.TestCluster;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.internals.Topic;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@TidelineOnly("Kafka does not fsync before it acknowledges, and takes a session timeout to miss a node")
class CoordinatorFailoverIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(FastTimers.THREE_NODES);

    private final String topic = Names.fresh("shared");

    private RawGroup group;

    @BeforeEach
    void createTopic(Cluster cluster) {
        cluster.topics().create(Requests.topic(topic, 4, 3));
        group = RawGroup.fresh(cluster);
        cluster.topics().awaitFullIsr(Topic.GROUP_METADATA_TOPIC_NAME);
        group = RawGroup.find(cluster, group.id());
    }

    @Test
    void membersCarryOnWithNoRebalanceWhenTheirCoordinatorIsKilled(Cluster cluster) {
        try (Members members = new Members(cluster, group.id())) {
            Member a = members.add("a", topic);
            Member b = members.add("b", topic, Map.of(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, "b"));
            members.awaitSharing(4, a, b);
            TextRecords.spread(cluster, topic, "before");
            readAndCommit(members, 4, a, b);
            DescribedGroup described = group.describe();
            LastRebalance last = group.lastRebalance();
            List<List<Integer>> revoked = List.of(a.revoked(), b.revoked());

            group.node().kill();

            RawGroup moved = RawGroup.find(cluster, group.id());
            assertThat(moved.offsets().values()).containsExactly(1L, 1L, 1L, 1L);
            TextRecords.spread(cluster, topic, "after");
            readAndCommit(members, 8, a, b);
            assertThat(moved.offsets().values()).containsExactly(2L, 2L, 2L, 2L);
            assertThat(List.of(a, b)).map(Member::generation).containsOnly(last.generation());
            assertThat(List.of(a.revoked(), b.revoked())).isEqualTo(revoked);
            assertThat(moved.describe())
                    .usingRecursiveComparison()
                    .ignoringCollectionOrderInFields("members")
                    .isEqualTo(described);
            assertThat(moved.lastRebalance()).isEqualTo(last);
        }
    }

    @Test
    void memberThatDiesWithItsCoordinatorIsTimedOutByTheNext(Cluster cluster) {
        try (Members members = new Members(cluster, group.id())) {
            Member survivor = members.add("survivor", topic);
            Member victim = members.add("victim", topic, Map.of(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 2000));
            members.awaitSharing(4, survivor, victim);

            group.node().kill();
            victim.vanish();

            members.awaitSharing(4, survivor);
            assertThat(RawGroup.find(cluster, group.id()).lastRebalance().cause())
                    .isEqualTo("MEMBER_TIMED_OUT");
        }
    }

    @Test
    void noAcknowledgedCommitIsLostWhenTheCoordinatorIsKilled(Cluster cluster) {
        long acknowledged = commitUntil(() -> group.node().kill());

        assertThat(RawGroup.find(cluster, group.id()).committed(topic)).isBetween(acknowledged, acknowledged + 1);
    }

    @Test
    void noAcknowledgedCommitIsLostAndNoDeletedOneReturnsWhenAllNodesLosePower(Cluster cluster, TestCluster kit) {
        RawGroup deleted = RawGroup.fresh(cluster);
        assertThat(deleted.commit(topic, 1)).isEqualTo(Errors.NONE);
        assertThat(deleted.delete()).isEqualTo(Errors.NONE);

        long acknowledged = commitUntil(() -> kit.powerCut(1, 2, 3));
        kit.restart(1, 2, 3);
        kit.awaitFullIsr(Topic.GROUP_METADATA_TOPIC_NAME);

        assertThat(RawGroup.find(cluster, group.id()).committed(topic)).isBetween(acknowledged, acknowledged + 1);
        assertThat(RawGroup.find(cluster, deleted.id()).offsets()).isEmpty();
    }

    /** Brings the fault on in the middle of a run of rising commits, and returns the last that was acknowledged. */
    private long commitUntil(Runnable fault) {
        AtomicLong acknowledged = new AtomicLong();
        CompletableFuture<Void> committer = CompletableFuture.runAsync(
                () -> {
                    while (group.commit(topic, acknowledged.get() + 1) == Errors.NONE) {
                        acknowledged.incrementAndGet();
                    }
                },
                task -> new Thread(task, "committer").start());
        waitFor("some commits").until(() -> acknowledged.get() >= 20 || committer.isDone());
        assertThat(committer).isNotDone();

        fault.run();

        waitFor("the commits to fail").until(committer::isDone);
        return acknowledged.get();
    }

    private static void readAndCommit(Members members, int records, Member a, Member b) {
        members.pollUntil(
                records + " records", () -> a.values().size() + b.values().size() == records);
        a.consumer().commitSync();
        b.consumer().commitSync();
    }
}
