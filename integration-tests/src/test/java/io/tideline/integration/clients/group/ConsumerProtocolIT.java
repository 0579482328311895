package io.tideline.integration.clients.group;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Commands;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.Members;
import io.tideline.integration.fixture.Members.Member;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawGroup;
import io.tideline.integration.fixture.TextRecords;
import io.tideline.integration.fixture.TidelineOnly;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.SubscriptionPattern;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Groups with {@code group.protocol=consumer}. A member's poll fails if it is given a partition that another owns. */
class ConsumerProtocolIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(FastTimers.THREE_NODES.with("group.max.size", 10));

    private static final int PARTITIONS = 12;
    private static final Map<String, Object> CONSUMER = Map.of("group.protocol", "consumer");

    private final String topic = Names.fresh("shared");
    private RawGroup group;

    @AutoClose
    private Members members;

    @BeforeEach
    void createTopic(Cluster cluster) {
        cluster.topics().create(Requests.topic(topic, PARTITIONS, 3));
        group = RawGroup.fresh(cluster);
        members = new Members(cluster, group.id());
    }

    @Test
    void scalesFromOneMemberToTenAndBackWithNoPartitionOwnedTwice() {
        List<Member> running = new ArrayList<>();
        while (running.size() < 10) {
            running.add(members.add("m" + running.size(), topic, CONSUMER));
            awaitEvenShares(running);
        }
        Member first = running.get(0);
        assertThat(first.revoked()).doesNotHaveDuplicates().doesNotContainAnyElementsOf(first.partitions());
        List<Integer> revoked = first.revoked();

        while (running.size() > 1) {
            running.remove(running.size() - 1).close();
            awaitEvenShares(running);
        }
        assertThat(first.revoked()).isEqualTo(revoked);
    }

    @Test
    void aGroupKeepsItsOffsetsThroughBothChangesOfProtocol(Cluster cluster) {
        for (String protocol : List.of("classic", "consumer", "classic")) {
            List<String> written = TextRecords.spread(cluster, topic, Names.fresh(protocol));
            Member member = members.add(protocol, topic, Map.of("group.protocol", protocol));
            members.pollUntil(
                    "a record of each partition", () -> member.values().size() >= PARTITIONS);
            member.consumer().commitSync();
            member.close();

            assertThat(member.values()).containsExactlyInAnyOrderElementsOf(written);
        }
    }

    @Test
    @TidelineOnly("Kafka lets the two kinds of member share a group")
    void aMemberOfTheOtherProtocolIsToldHowToSwitch() {
        members.awaitSharing(PARTITIONS, members.add("old", topic));

        Member early = members.add("new", topic, CONSUMER);

        assertThatThrownBy(() -> early.consumer().poll(Duration.ofSeconds(20)))
                .isInstanceOf(GroupIdNotFoundException.class)
                .hasMessageContaining("stop them all");
    }

    @Test
    @TidelineOnly("Kafka has no DescribeRebalances")
    void membersKeepTheirPartitionsAndEpochWhenTheCoordinatorIsKilled(Cluster cluster) {
        List<Member> both = List.of(members.add("a", topic, CONSUMER), members.add("b", topic, CONSUMER));
        awaitEvenShares(both);
        int epoch = both.get(0).generation();
        List<Integer> revoked = both.get(0).revoked();

        group.node().kill();

        both.forEach(member -> member.consumer()
                .commitSync(Map.of(new TopicPartition(topic, member.partitions().get(0)), new OffsetAndMetadata(0))));
        both.get(1).close();
        awaitEvenShares(both.subList(0, 1));
        assertThat(both.get(0).revoked()).isEqualTo(revoked);
        assertThat(RawGroup.find(cluster, group.id()).lastRebalance().generation())
                .isEqualTo(epoch + 1);
    }

    @Test
    void aRegexTakesInATopicThatIsCreatedLater(Cluster cluster) {
        Member member = members.add("a", topic, CONSUMER);
        member.consumer().unsubscribe();
        member.consumer().subscribe(new SubscriptionPattern(topic + "(-late)?"));
        members.pollUntil(
                "the first topic", () -> member.consumer().assignment().size() == PARTITIONS);

        cluster.topics().create(Requests.topic(topic + "-late", 1, 3));

        members.pollUntil("the second", () -> member.consumer().assignment().size() == PARTITIONS + 1);
        assertThat(member.consumer().assignment()).contains(new TopicPartition(topic + "-late", 0));
    }

    @Test
    void kafkasAdminAndOurCommandShowAStaticMemberThatHasRestartedWithNoRebalance(Cluster cluster) throws Exception {
        Map<String, Object> settings =
                Map.of("group.protocol", "consumer", "group.instance.id", "one", "group.remote.assignor", "range");
        Member before = members.add("before", topic, settings);
        members.awaitSharing(PARTITIONS, before);
        int epoch = before.generation();
        before.close();
        members.awaitSharing(PARTITIONS, members.add("after", topic, settings));

        try (Admin kafkas = Admin.create(Map.of("bootstrap.servers", cluster.bootstrapServers()))) {
            ConsumerGroupDescription described = kafkas.describeConsumerGroups(List.of(group.id()))
                    .all()
                    .get()
                    .get(group.id());
            assertThat(described.type()).isEqualTo(GroupType.CONSUMER);
            assertThat(described.groupState()).isEqualTo(GroupState.STABLE);
            assertThat(described.groupEpoch()).contains(epoch);
            assertThat(described.members()).singleElement().satisfies(member -> {
                assertThat(member.groupInstanceId()).contains("one");
                assertThat(member.assignment().topicPartitions()).hasSize(PARTITIONS);
            });
            assertThat(listed(kafkas, GroupType.CONSUMER)).contains(group.id());
            assertThat(listed(kafkas, GroupType.CLASSIC)).doesNotContain(group.id());
            assertThat(group.state()).as("in DescribeGroups").isEqualTo("Dead");
        }

        JsonNode shown = new Commands(cluster.bootstrapServers()).json("group describe " + group.id());
        assertThat(shown.get("state").asText()).isEqualTo("Stable");
        assertThat(shown.get("assignor").asText()).isEqualTo("range");
        assertThat(shown.get("members")).singleElement().satisfies(member -> {
            assertThat(member.get("clientId").asText()).isEqualTo("after");
            assertThat(member.get("assignment")).hasSize(PARTITIONS);
        });
    }

    @Test
    void badRequestsGetKafkasErrors() {
        ConsumerGroupHeartbeatResponseData joined = send(join(""), 0);
        String id = joined.memberId();
        int epoch = waitFor("an epoch with partitions")
                .until(
                        () -> send(join(id), 1),
                        answer -> answer.assignment() != null
                                && !answer.assignment().topicPartitions().isEmpty())
                .memberEpoch();

        assertThatError(send(join(""), 1).errorCode()).isEqualTo(Errors.INVALID_REQUEST);
        assertThatError(send(join("b").setServerAssignor("sticky"), 1).errorCode())
                .isEqualTo(Errors.UNSUPPORTED_ASSIGNOR);
        assertThatError(send(join("b").setSubscribedTopicRegex("(a"), 1).errorCode())
                .isEqualTo(Errors.INVALID_REGULAR_EXPRESSION);
        assertThatError(send(join("b").setMemberEpoch(epoch), 1).errorCode()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThatError(send(join(id).setMemberEpoch(epoch + 1), 1).errorCode()).isEqualTo(Errors.FENCED_MEMBER_EPOCH);
        assertThat(List.of(commit(id, epoch - 1), commit(id, epoch + 1), fetch(id, epoch - 1)))
                .containsOnly(Errors.STALE_MEMBER_EPOCH);
        assertThat(List.of(commit("b", epoch), commit("", -1), fetch("b", epoch)))
                .containsOnly(Errors.UNKNOWN_MEMBER_ID);
        assertThat(group.delete()).isEqualTo(Errors.NON_EMPTY_GROUP);
        assertThat(group.offsets()).isEmpty();
        assertThat(send(join(id).setMemberEpoch(epoch).setTopicPartitions(null), 1)
                        .memberEpoch())
                .as("with no rebalance")
                .isEqualTo(epoch);
        assertThat(List.of(commit(id, epoch), fetch(id, epoch))).containsOnly(Errors.NONE);

        assertThatError(send(join("c").setInstanceId("one"), 1).errorCode()).isEqualTo(Errors.NONE);
        assertThatError(send(join("d").setInstanceId("one"), 1).errorCode()).isEqualTo(Errors.UNRELEASED_INSTANCE_ID);
        assertThatError(send(join("d").setInstanceId("one").setMemberEpoch(epoch), 1)
                        .errorCode())
                .isEqualTo(Errors.FENCED_INSTANCE_ID);
    }

    private void awaitEvenShares(List<Member> running) {
        int least = PARTITIONS / running.size();
        members.pollUntil(
                running.size() + " even shares",
                () -> running.stream()
                                .map(member -> member.partitions().size())
                                .allMatch(count -> count == least || count == least + 1)
                        && running.stream()
                                        .mapToInt(member -> member.partitions().size())
                                        .sum()
                                == PARTITIONS
                        && running.stream().map(Member::generation).distinct().count() == 1);
    }

    private static List<String> listed(Admin admin, GroupType type) throws Exception {
        return admin.listGroups(new ListGroupsOptions().withTypes(Set.of(type))).all().get().stream()
                .map(GroupListing::groupId)
                .toList();
    }

    private ConsumerGroupHeartbeatRequestData join(String memberId) {
        return new ConsumerGroupHeartbeatRequestData()
                .setGroupId(group.id())
                .setMemberId(memberId)
                .setRebalanceTimeoutMs(60_000)
                .setSubscribedTopicNames(List.of(topic))
                .setTopicPartitions(List.of());
    }

    private ConsumerGroupHeartbeatResponseData send(ConsumerGroupHeartbeatRequestData request, int version) {
        return group.node().call(request, version, ConsumerGroupHeartbeatResponseData.class);
    }

    private Errors commit(String memberId, int epoch) {
        return group.commit(
                        group.commitRequest(topic, RawGroup.offset(0, 1))
                                .setMemberId(memberId)
                                .setGenerationIdOrMemberEpoch(epoch),
                        9)
                .get(0);
    }

    private Errors fetch(String memberId, int epoch) {
        OffsetFetchRequestData request = new OffsetFetchRequestData()
                .setGroups(List.of(new OffsetFetchRequestGroup()
                        .setGroupId(group.id())
                        .setMemberId(memberId)
                        .setMemberEpoch(epoch)
                        .setTopics(null)));
        return Errors.forCode(group.node()
                .call(request, 9, OffsetFetchResponseData.class)
                .groups()
                .get(0)
                .errorCode());
    }
}
