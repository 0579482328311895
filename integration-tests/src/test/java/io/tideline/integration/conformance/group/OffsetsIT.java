package io.tideline.integration.conformance.group;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static io.tideline.integration.fixture.RawGroup.COMMIT_VERSION;
import static io.tideline.integration.fixture.RawGroup.NO_OFFSET;
import static io.tideline.integration.fixture.RawGroup.offset;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawGroup;
import io.tideline.integration.fixture.RawPartition;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetDeleteResponseData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopic;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartition;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartitions;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopic;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OffsetsIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(FastTimers.THREE_NODES);

    private static final String ORDERS = Names.fresh("orders");
    private static final String REFUNDS = Names.fresh("refunds");

    private RawGroup group;

    @BeforeAll
    static void createTopics(Cluster cluster) {
        cluster.topics().create(Requests.topic(ORDERS, 3, 3));
        cluster.topics().create(Requests.topic(REFUNDS, 1, 3));
    }

    @BeforeEach
    void findCoordinator(Cluster cluster) {
        group = RawGroup.fresh(cluster);
    }

    @ParameterizedTest(name = "commit v{0}, fetch v{1}")
    @CsvSource({"2, 1, -1", "5, 5, -1", "6, 4, -1", "6, 5, 0", "8, 7, 0"})
    void offsetComesBackWithItsMetadataAndWithItsEpochIfBothVersionsCarryIt(
            int commitVersion, int fetchVersion, int epoch) {
        OffsetCommitRequestPartition commit =
                offset(1, 42).setCommittedMetadata("zażółć").setCommittedLeaderEpoch(0);
        assertThat(group.commit(group.commitRequest(ORDERS, commit), commitVersion))
                .containsExactly(entry(1, Errors.NONE));

        OffsetFetchResponseData fetched =
                group.node().call(singleGroupFetch(1, 2), fetchVersion, OffsetFetchResponseData.class);

        assertThatError(fetched.errorCode()).isEqualTo(Errors.NONE);
        assertThat(fetched.topics().get(0).partitions())
                .containsExactlyInAnyOrder(
                        new OffsetFetchResponsePartition()
                                .setPartitionIndex(1)
                                .setCommittedOffset(42)
                                .setMetadata("zażółć")
                                .setCommittedLeaderEpoch(epoch),
                        new OffsetFetchResponsePartition()
                                .setPartitionIndex(2)
                                .setCommittedOffset(NO_OFFSET)
                                .setMetadata(""));
    }

    @Test
    void latestCommitWinsEvenIfItGoesBack() {
        group.commit(group.commitRequest(ORDERS, offset(0, 9).setCommittedMetadata("ahead")), COMMIT_VERSION);

        group.commit(
                group.commitRequest(
                        ORDERS, offset(0, 4).setCommittedMetadata(null).setCommittedLeaderEpoch(3)),
                COMMIT_VERSION);

        assertThat(group.fetch(ORDERS, 0))
                .isEqualTo(new OffsetFetchResponsePartitions()
                        .setCommittedOffset(4)
                        .setMetadata("")
                        .setCommittedLeaderEpoch(3));
    }

    @Test
    void unknownGroupOrTopicHasNoOffsetAndNoError() {
        assertThat(group.committed(ORDERS)).isEqualTo(NO_OFFSET);
        assertThat(group.committed("never-made")).isEqualTo(NO_OFFSET);
        assertThat(group.offsets()).isEmpty();
    }

    @Test
    void nullMeansAllTopicsAndEmptyMeansNone() {
        group.commit(group.commitRequest(ORDERS, offset(0, 1), offset(2, 3)), COMMIT_VERSION);
        group.commit(REFUNDS, 5);

        assertThat(group.offsets())
                .containsOnly(
                        entry(new TopicPartition(ORDERS, 0), 1L),
                        entry(new TopicPartition(ORDERS, 2), 3L),
                        entry(new TopicPartition(REFUNDS, 0), 5L));
        OffsetFetchRequestData request = new OffsetFetchRequestData().setGroupId(group.id());
        assertThat(group.node()
                        .call(request.setTopics(null), 2, OffsetFetchResponseData.class)
                        .topics())
                .map(OffsetFetchResponseTopic::name)
                .containsExactlyInAnyOrder(ORDERS, REFUNDS);
        assertThat(group.node()
                        .call(request.setTopics(List.of()), 2, OffsetFetchResponseData.class)
                        .topics())
                .isEmpty();
    }

    @Test
    void eachGroupOfABatchGetsItsOwnAnswer(Cluster cluster) {
        RawGroup neighbour = group.neighbour(cluster);
        RawGroup distant = Stream.generate(() -> RawGroup.fresh(cluster))
                .filter(other -> !other.node().equals(group.node()))
                .findFirst()
                .orElseThrow();
        group.commit(ORDERS, 1);
        neighbour.commit(ORDERS, 2);
        OffsetFetchRequestData request = new OffsetFetchRequestData()
                .setGroups(Stream.of(group, distant, neighbour)
                        .map(asked -> new OffsetFetchRequestGroup()
                                .setGroupId(asked.id())
                                .setTopics(null))
                        .toList());

        Map<String, OffsetFetchResponseGroup> answers =
                group.node().call(request, 8, OffsetFetchResponseData.class).groups().stream()
                        .collect(toMap(OffsetFetchResponseGroup::groupId, answer -> answer));

        assertThat(RawGroup.offsetsIn(answers.get(group.id())))
                .containsExactly(entry(new TopicPartition(ORDERS, 0), 1L));
        assertThat(RawGroup.offsetsIn(answers.get(neighbour.id())))
                .containsExactly(entry(new TopicPartition(ORDERS, 0), 2L));
        assertThatError(answers.get(distant.id()).errorCode()).isEqualTo(Errors.NOT_COORDINATOR);
    }

    @Test
    void oldestFetchCarriesAGroupsErrorOnEachPartition(Cluster cluster) {
        ClusterNode other = cluster.nodesOtherThan(group.node()).get(0);

        OffsetFetchResponseData oldest = other.call(singleGroupFetch(0, 1), 1, OffsetFetchResponseData.class);
        OffsetFetchResponseData later = other.call(singleGroupFetch(0, 1), 2, OffsetFetchResponseData.class);

        assertThat(oldest.topics().get(0).partitions())
                .map(partition -> Errors.forCode(partition.errorCode()))
                .containsExactly(Errors.NOT_COORDINATOR, Errors.NOT_COORDINATOR);
        assertThatError(later.errorCode()).isEqualTo(Errors.NOT_COORDINATOR);
    }

    @Test
    void badPartitionDoesNotSpoilTheRestOfACommit() {
        String longest = "x".repeat(FastTimers.MAX_METADATA_BYTES);
        OffsetCommitRequestData request = group.commitRequest(
                ORDERS,
                offset(0, 1).setCommittedMetadata(longest),
                offset(1, 1).setCommittedMetadata(longest + "x"),
                offset(3, 1));

        assertThat(group.commit(request, COMMIT_VERSION))
                .containsOnly(
                        entry(0, Errors.NONE),
                        entry(1, Errors.OFFSET_METADATA_TOO_LARGE),
                        entry(3, Errors.UNKNOWN_TOPIC_OR_PARTITION));
        assertThat(group.commit("never-made", 1)).isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(group.offsets()).containsOnlyKeys(new TopicPartition(ORDERS, 0));
    }

    @Test
    void commitFromOutsideIsTakenOnlyWhileTheGroupIsEmpty() {
        assertThat(group.commit(ORDERS, 1)).isEqualTo(Errors.NONE);
        RawMember member = new RawMember(group).settle();

        assertThat(group.commit(ORDERS, 2)).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        member.leave();

        assertThat(group.committed(ORDERS)).isEqualTo(1);
        assertThat(member.commit(ORDERS, 3)).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(group.commit(ORDERS, 4)).isEqualTo(Errors.NONE);
        assertThat(group.committed(ORDERS)).isEqualTo(4);
    }

    @Test
    void topicThatIsDeletedAndMadeAgainHasNoOffsets(Cluster cluster) {
        String topic = RawPartition.create(cluster).topic();
        assertThat(group.commit(topic, 9)).isEqualTo(Errors.NONE);
        group.commit(ORDERS, 1);

        cluster.topics().delete(topic);
        cluster.topics().create(Requests.topic(topic, 1, 3));

        waitFor("the offset to go").until(() -> group.committed(topic) == NO_OFFSET);
        assertThat(group.offsets()).containsOnlyKeys(new TopicPartition(ORDERS, 0));
        assertThat(group.commit(topic, 2)).isEqualTo(Errors.NONE);
        assertThat(group.committed(topic)).isEqualTo(2);
    }

    @Test
    void offsetOfAnEmptyGroupCanBeDeleted() {
        group.commit(group.commitRequest(ORDERS, offset(0, 1), offset(1, 2)), COMMIT_VERSION);

        assertThat(deleteOffset(ORDERS)).isEqualTo(Errors.NONE);
        assertThat(deleteOffset(REFUNDS))
                .as("an offset that was never committed")
                .isEqualTo(Errors.NONE);
        assertThat(deleteOffset("never-made")).isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);

        assertThat(group.offsets()).containsOnlyKeys(new TopicPartition(ORDERS, 1));
    }

    @Test
    void offsetOfALiveGroupCanBeDeletedOnlyIfNobodySubscribesToItsTopic() {
        group.commit(ORDERS, 1);
        group.commit(REFUNDS, 2);
        new RawMember(group).withMetadata(RawMember.subscription(ORDERS)).settle();

        assertThat(deleteOffset(ORDERS)).isEqualTo(Errors.GROUP_SUBSCRIBED_TO_TOPIC);
        assertThat(deleteOffset(REFUNDS)).isEqualTo(Errors.NONE);

        assertThat(group.offsets()).containsOnlyKeys(new TopicPartition(ORDERS, 0));
    }

    @Test
    void offsetDeleteRefusesAnUnknownGroupAndALiveOneOfAnotherType() {
        assertThatError(group.deleteOffset(ORDERS).errorCode()).isEqualTo(Errors.GROUP_ID_NOT_FOUND);

        new RawMember(group).ofType("connect").settle();

        assertThatError(group.deleteOffset(ORDERS).errorCode()).isEqualTo(Errors.NON_EMPTY_GROUP);
    }

    private Errors deleteOffset(String topic) {
        OffsetDeleteResponseData response = group.deleteOffset(topic);
        assertThatError(response.errorCode()).isEqualTo(Errors.NONE);
        return Errors.forCode(response.topics().find(topic).partitions().find(0).errorCode());
    }

    /** In the form that versions before 8 take. */
    private OffsetFetchRequestData singleGroupFetch(Integer... partitions) {
        return new OffsetFetchRequestData()
                .setGroupId(group.id())
                .setTopics(List.of(
                        new OffsetFetchRequestTopic().setName(ORDERS).setPartitionIndexes(List.of(partitions))));
    }
}
