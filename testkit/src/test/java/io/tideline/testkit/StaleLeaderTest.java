package io.tideline.testkit;

import static io.tideline.testkit.Workload.TIMEOUT;
import static io.tideline.testkit.Workload.TOPIC;
import static io.tideline.testkit.Workload.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DeleteRecordsRequest;
import io.tideline.protocol.message.FetchRequest;
import io.tideline.protocol.message.FindCoordinatorRequest;
import io.tideline.protocol.message.OffsetFetchRequest;
import io.tideline.protocol.message.ProduceRequest;
import io.tideline.protocol.record.RecordBatchBuilder;
import io.tideline.protocol.wire.Message;
import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class StaleLeaderTest {
    /** Kafka's producer would retry a {@code REQUEST_TIMED_OUT} on the same node, without asking who leads. */
    @Test
    void leaderOutOfTouchClosesTheConnectionOfWriteThatTimesOut() throws IOException {
        try (ClusterResources resources = ClusterResources.layOut(
                List.of(Map.of(), Map.of(), Map.of()), 3, SecurityProtocol.PLAINTEXT, Set.of())) {
            ClusterResources.together(resources.hosts(), TestHost::start);
            TestCluster cluster = new TestCluster(resources, Map.of(), TIMEOUT);
            cluster.awaitReady();
            cluster.createTopic(TOPIC, 1);
            TestHost leader = resources.host(cluster.leaderOf(TOPIC, 0));

            cluster.isolateFromPeers(leader.id());

            eventually(() ->
                    assertThat(leader.ready().orElseThrow().controllerId()).isNegative());
            ByteBuf batch =
                    new RecordBatchBuilder().add(0, null, new byte[1]).build().bytes();
            ProduceRequest.TopicProduceData topic = new ProduceRequest.TopicProduceData(
                    TOPIC, Message.NO_UUID, List.of(new ProduceRequest.PartitionProduceData(0, batch)));
            try (DirectConnection client = new DirectConnection(resources, leader.id(), TIMEOUT)) {
                assertThatThrownBy(() ->
                                client.call(Apis.PRODUCE, new ProduceRequest(null, (short) -1, 10, List.of(topic))))
                        .isInstanceOf(EOFException.class);
            }
        }
    }

    @Test
    void coordinatorThatIsCutOffShowsNoOffsetsFromTheFirstMoment() throws IOException {
        Map<String, String> settings = Map.of("offsets.topic.num.partitions", "1");
        try (ClusterResources resources = ClusterResources.layOut(
                List.of(settings, settings, settings), 3, SecurityProtocol.PLAINTEXT, Set.of())) {
            ClusterResources.together(resources.hosts(), TestHost::start);
            TestCluster cluster = new TestCluster(resources, Map.of(), TIMEOUT);
            cluster.awaitReady();
            try (DirectConnection client = new DirectConnection(resources, 1, TIMEOUT)) {
                client.call(
                        Apis.FIND_COORDINATOR,
                        FindCoordinatorRequest.builder()
                                .coordinatorKeys(List.of("g"))
                                .build());
            }
            TestHost coordinator = resources.host(cluster.awaitLeader("__consumer_offsets", 0));

            try (DirectConnection client = new DirectConnection(resources, coordinator.id(), TIMEOUT)) {
                eventually(() -> assertThat(fetchOffsets(client)).isEqualTo(ErrorCode.NONE));
                cluster.isolateFromPeers(coordinator.id());

                assertThat(fetchOffsets(client)).isEqualTo(ErrorCode.NOT_COORDINATOR);
            }
        }
    }

    /** A consumer would give up its position, which a successor may have handed out, and skip or repeat records. */
    @Test
    void leaderThatIsCutOffTellsNoReaderThatItIsPastTheEnd() throws IOException {
        assertAnswersChangeWhenCutOff(StaleLeaderTest::fetchFromOffsetOne, ErrorCode.OFFSET_OUT_OF_RANGE);
    }

    @Test
    void leaderThatIsCutOffCallsNoDeletionOutOfRange() throws IOException {
        assertAnswersChangeWhenCutOff((client, topicId) -> deleteBelow(client, 1), ErrorCode.OFFSET_OUT_OF_RANGE);
    }

    @Test
    void leaderThatIsCutOffDoesNotClaimToHaveDeletedEverything() throws IOException {
        assertAnswersChangeWhenCutOff((client, topicId) -> deleteBelow(client, -1), ErrorCode.NONE);
    }

    private interface Question {
        ErrorCode ask(DirectConnection client, UUID topicId) throws IOException;
    }

    /** Asks the leader of an empty partition, before it is cut off and from the first moment after. */
    private static void assertAnswersChangeWhenCutOff(Question question, ErrorCode before) throws IOException {
        try (ClusterResources resources = ClusterResources.layOut(
                List.of(Map.of(), Map.of(), Map.of()), 3, SecurityProtocol.PLAINTEXT, Set.of())) {
            ClusterResources.together(resources.hosts(), TestHost::start);
            TestCluster cluster = new TestCluster(resources, Map.of(), TIMEOUT);
            cluster.awaitReady();
            cluster.createTopic(TOPIC, 1);
            TestHost leader = resources.host(cluster.leaderOf(TOPIC, 0));
            UUID topicId = new ClusterObserver(resources, TIMEOUT, () -> {})
                    .topic(TOPIC)
                    .id();

            try (DirectConnection client = new DirectConnection(resources, leader.id(), TIMEOUT)) {
                eventually(() -> assertThat(question.ask(client, topicId)).isEqualTo(before));
                cluster.isolateFromPeers(leader.id());

                assertThat(question.ask(client, topicId)).isEqualTo(ErrorCode.NOT_LEADER_OR_FOLLOWER);
            }
        }
    }

    private static ErrorCode fetchFromOffsetOne(DirectConnection client, UUID topicId) throws IOException {
        FetchRequest.FetchPartition partition = FetchRequest.FetchPartition.builder()
                .fetchOffset(1)
                .partitionMaxBytes(1024)
                .build();
        FetchRequest request = FetchRequest.builder()
                .topics(List.of(new FetchRequest.FetchTopic(TOPIC, topicId, List.of(partition))))
                .build();
        return ErrorCode.of(client.call(Apis.FETCH, request)
                .responses()
                .get(0)
                .partitions()
                .get(0)
                .errorCode());
    }

    private static ErrorCode deleteBelow(DirectConnection client, long offset) throws IOException {
        DeleteRecordsRequest.DeleteRecordsTopic topic = new DeleteRecordsRequest.DeleteRecordsTopic(
                TOPIC, List.of(new DeleteRecordsRequest.DeleteRecordsPartition(0, offset)));
        return ErrorCode.of(client.call(Apis.DELETE_RECORDS, new DeleteRecordsRequest(List.of(topic), 30_000))
                .topics()
                .get(0)
                .partitions()
                .get(0)
                .errorCode());
    }

    private static ErrorCode fetchOffsets(DirectConnection client) throws IOException {
        OffsetFetchRequest request = OffsetFetchRequest.builder()
                .groups(List.of(OffsetFetchRequest.OffsetFetchRequestGroup.builder()
                        .groupId("g")
                        .build()))
                .build();
        return ErrorCode.of(
                client.call(Apis.OFFSET_FETCH, request).groups().get(0).errorCode());
    }
}
