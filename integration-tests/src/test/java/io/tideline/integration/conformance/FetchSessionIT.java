package io.tideline.integration.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.Batches;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawPartition;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FetchSessionIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = FetchIT.CLUSTER;

    private RawPartition busy;
    private RawPartition idle;
    private int id;
    private int epoch;

    @BeforeEach
    void openASessionOverTwoEmptyPartitions(Cluster cluster) {
        busy = RawPartition.create(cluster);
        CreateTopicsRequestData.CreatableTopic beside = Requests.topic(Names.fresh("idle"), -1, -1);
        beside.assignments()
                .add(new CreateTopicsRequestData.CreatableReplicaAssignment()
                        .setBrokerIds(List.of(busy.node().id())));
        idle = RawPartition.create(cluster, beside);

        FetchResponseData first = fetch(naming(busy.fetchRequest(0), idle.fetchRequest(0)));

        assertThat(first.responses()).hasSize(2);
        id = first.sessionId();
        assertThat(id).isNotZero();
    }

    @Test
    void onlyThePartitionWithNewsIsAnsweredAndAgainUntilTheConsumerMovesOn() {
        assertThat(fetch(naming()).responses()).isEmpty();
        busy.append(Batches.batch("a"));

        assertThat(Batches.values(RawPartition.only(fetch(naming())))).containsExactly("a");
        assertThat(Batches.values(RawPartition.only(fetch(naming())))).containsExactly("a");
        assertThat(fetch(naming(busy.fetchRequest(1))).responses()).isEmpty();
    }

    @Test
    void aWaitingFetchIsWokenByAPartitionThatItDidNotName() {
        fetch(naming());
        CompletableFuture<FetchResponseData> waiting = CompletableFuture.supplyAsync(
                () -> fetch(naming().setMaxWaitMs(600_000).setMinBytes(1)));

        idle.append(Batches.batch("at last"));

        assertThat(Batches.values(RawPartition.only(waiting.join()))).containsExactly("at last");
    }

    @Test
    void partitionsTakeTurnsWhenAnAnswerHasRoomForOne() {
        busy.append(Batches.batch("a"));
        idle.append(Batches.batch("b"));

        List<String> served = Stream.generate(() -> fetch(naming().setMaxBytes(1)))
                .limit(2)
                .flatMap(response -> response.responses().stream())
                .flatMap(topic -> Batches.values(topic.partitions().get(0)).stream())
                .toList();

        assertThat(served).containsExactlyInAnyOrder("a", "b");
    }

    @Test
    void aForgottenPartitionIsNotAnswered() {
        fetch(naming().setForgottenTopicsData(List.of(
                new FetchRequestData.ForgottenTopic().setTopicId(busy.topicId()).setPartitions(List.of(0)))));
        busy.append(Batches.batch("a"));

        assertThat(fetch(naming()).responses()).isEmpty();
    }

    @Test
    void aDeletedTopicIsReportedThoughItWasIdle(Cluster cluster) {
        fetch(naming());
        cluster.topics().delete(idle.topic());

        assertThat(RawPartition.only(fetch(naming())).errorCode()).isNotZero();
    }

    @Test
    void anEpochOutOfTurnIsRefusedAndAClosedSessionIsGone() {
        epoch = 5;
        assertThat(Errors.forCode(fetch(naming()).errorCode())).isEqualTo(Errors.INVALID_FETCH_SESSION_EPOCH);

        epoch = -1;
        assertThat(fetch(naming()).sessionId()).isZero();

        epoch = 1;
        assertThat(Errors.forCode(fetch(naming()).errorCode())).isEqualTo(Errors.FETCH_SESSION_ID_NOT_FOUND);
    }

    private FetchRequestData naming(FetchRequestData... requests) {
        return busy.fetchRequest(0)
                .setMaxWaitMs(0)
                .setTopics(Stream.of(requests)
                        .flatMap(request -> request.topics().stream())
                        .toList());
    }

    private FetchResponseData fetch(FetchRequestData request) {
        return busy.node()
                .call(
                        request.setSessionId(id).setSessionEpoch(epoch++),
                        RawPartition.FETCH_VERSION,
                        FetchResponseData.class);
    }
}
