package io.tideline.integration.clients.group;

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
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.TextRecords;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each test begins with one member that leads the group and has all four partitions. */
class RebalanceIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(FastTimers.THREE_NODES);

    private final String topic = Names.fresh("shared");
    private final long beganMs = System.currentTimeMillis();

    @AutoClose
    private Members members;

    private RawGroup group;
    private Member leader;

    @BeforeEach
    void startLeader(Cluster cluster) {
        cluster.topics().create(Requests.topic(topic, 4, 3));
        group = RawGroup.fresh(cluster);
        members = new Members(cluster, group.id());
        leader = members.add("leader", topic, Map.of(ConsumerConfig.METADATA_MAX_AGE_CONFIG, 200));
        members.awaitSharing(4, leader);
    }

    @Test
    void memberJoinsAndLeaves() {
        Member visitor = admit("visitor", Map.of());
        assertLastRebalance("MEMBER_JOINED", "visitor");

        visitor.close();

        members.awaitSharing(4, leader);
        assertLastRebalance("MEMBER_LEFT", "visitor");
    }

    @Test
    void memberUnsubscribes() {
        Member visitor = admit("visitor", Map.of());

        visitor.consumer().unsubscribe();
        visitor.vanish();

        members.awaitSharing(4, leader);
        assertLastRebalance("MEMBER_LEFT", "visitor");
    }

    @Test
    void memberDies() {
        Member visitor = admit("visitor", Map.of(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 2000));

        visitor.vanish();

        members.awaitSharing(4, leader);
        assertLastRebalance("MEMBER_TIMED_OUT", "visitor");
    }

    @Test
    void memberSubscribesToAnotherTopic(Cluster cluster) {
        String other = RawPartition.create(cluster).topic();

        leader.subscribe(topic, other);

        members.awaitSharing(5, leader);
        assertLastRebalance("SUBSCRIPTION_CHANGED", "leader");
    }

    @Test
    void topicGainsPartitions(Cluster cluster) throws Exception {
        Member follower = admit("follower", Map.of());

        try (Admin admin =
                Admin.create(Map.of(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, cluster.bootstrapServers()))) {
            admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(6)))
                    .all()
                    .get();
        }

        members.awaitSharing(6, leader, follower);
        assertLastRebalance("PARTITIONS_ADDED", topic);
    }

    @Test
    void memberAsksForOne() {
        int before = leader.generation();

        leader.consumer().enforceRebalance();

        members.pollUntil("a new generation", () -> leader.generation() > before);
        assertLastRebalance("MEMBER_REQUESTED", "leader");
    }

    @Test
    void staticMemberRestartsWithoutOne(Cluster cluster) {
        Map<String, Object> fixed = Map.of(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, "pod-0");
        Member former = admit("pod-0", fixed);
        List<Integer> share = former.partitions();
        int generation = leader.generation();
        List<Integer> revoked = leader.revoked();

        former.close();
        Member restarted = admit("pod-0", fixed);
        TextRecords.spread(cluster, topic, "x");
        members.pollUntil(
                "four records",
                () -> leader.values().size() + restarted.values().size() == 4);

        assertThat(restarted.partitions()).isEqualTo(share);
        assertThat(restarted.generation()).isEqualTo(generation);
        assertThat(leader.revoked()).isEqualTo(revoked);
        assertThat(group.state()).isEqualTo("Stable");
        assertLastRebalance("MEMBER_JOINED", "pod-0");
    }

    private Member admit(String name, Map<String, Object> settings) {
        Member member = members.add(name, topic, settings);
        members.awaitSharing(4, leader, member);
        return member;
    }

    /** Kafka does not tell. */
    private void assertLastRebalance(String cause, String subject) {
        if (!ClusterExtension.runsTideline()) {
            return;
        }
        LastRebalance last = group.lastRebalance();
        assertThat(last.error()).isEqualTo(Errors.NONE);
        assertThat(last.cause()).as("%s", last).isEqualTo(cause);
        assertThat(last.detail()).contains(subject);
        assertThat(last.generation()).isEqualTo(leader.generation());
        assertThat(last.startedMs()).isBetween(beganMs, System.currentTimeMillis());
    }
}
