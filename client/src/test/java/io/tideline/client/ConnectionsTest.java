package io.tideline.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DeleteTopicsRequest;
import io.tideline.protocol.message.DescribeQuorumRequest;
import io.tideline.protocol.message.FetchRequest;
import io.tideline.protocol.message.FindCoordinatorRequest;
import io.tideline.protocol.message.FindCoordinatorResponse;
import io.tideline.protocol.message.InitProducerIdRequest;
import io.tideline.protocol.message.MetadataRequest;
import io.tideline.protocol.message.OffsetCommitResponse;
import io.tideline.protocol.message.ProduceRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ConnectionsTest extends OnFakeNodes {
    @Test
    void producerConnectsWhenCreatedAndConsumerAtItsFirstPoll() {
        first.on(Apis.FETCH, request -> fetched(request, batch(0, 0, "a")));
        Tideline client = connect();
        Consumer<String, String> consumer = atOffsetZero(consumer(client));
        consumer.resume(List.of(FakeNode.PARTITION));

        producer(client).build();
        eventually().until(() -> !first.requests(InitProducerIdRequest.class).isEmpty());
        assertThat(first.connections()).isEqualTo(1);
        assertThat(first.requests(FetchRequest.class)).isEmpty();

        assertThat(consumer.poll(LIMIT)).extracting(ReceivedRecord::value).containsExactly("a");
    }

    @Test
    void idleConnectionIsClosedAndOpenedAgainWhenNeeded() {
        first.on(Apis.PRODUCE, any -> produced(ErrorCode.NONE, 0));
        Producer<String, String> producer = producer(connect(options -> options.idleTimeout(Duration.ofMillis(200))))
                .build();
        assertThat(producer.send("t", "a")).succeedsWithin(LIMIT);

        eventually().until(() -> first.connections() == 0);
        assertThat(producer.send("t", "b")).succeedsWithin(LIMIT);
    }

    @Test
    void metadataIsAskedForAgainWhenItIsOld() {
        producer(connect(options -> options.metadataMaxAge(Duration.ofMillis(20))))
                .build();

        eventually()
                .untilAsserted(
                        () -> assertThat(first.requests(MetadataRequest.class)).hasSizeGreaterThan(5));
    }

    @Test
    void coordinatorIsLookedUpThroughTheNodeWithNothingToDo() {
        formClusterLedBy(first, 0);
        Consumer<String, String> consumer =
                atOffsetZero(consumer(connect(options -> options.requestTimeout(Duration.ofSeconds(1))))
                        .group("g")
                        .manualCommit());
        eventually()
                .until(() -> consumer.poll(Duration.ZERO).isEmpty()
                        && !first.requests(FetchRequest.class).isEmpty());
        second.on(
                Apis.FIND_COORDINATOR,
                any -> FindCoordinatorResponse.builder()
                        .coordinators(List.of(new FindCoordinatorResponse.Coordinator(
                                "g", 2, "127.0.0.1", second.port(), (short) 0, null)))
                        .build());
        second.on(Apis.OFFSET_COMMIT, any -> new OffsetCommitResponse(0, List.of()));

        assertThat(consumer.commit()).succeedsWithin(LIMIT);
        assertThat(first.requests(FindCoordinatorRequest.class)).isEmpty();
    }

    @Test
    void lateReplyMakesAProducerAskAnotherNodeAndFollow() {
        formClusterLedBy(first, 0);
        first.on(Apis.PRODUCE, any -> produced(ErrorCode.NONE, 0));
        second.on(Apis.PRODUCE, any -> produced(ErrorCode.NONE, 1));
        Producer<String, String> producer = producer(connect()).build();
        assertThat(producer.send("t", "a")).succeedsWithin(LIMIT);

        first.freeze();
        formClusterLedBy(second, 1);

        assertThat(producer.send("t", "b"))
                .succeedsWithin(LIMIT)
                .extracting(Receipt::offset)
                .isEqualTo(1L);
    }

    @Test
    void slowLeaderThatStillLeadsKeepsItsConnection() {
        formClusterLedBy(first, 0);
        Producer<String, String> producer = producer(connect()).build();
        CompletableFuture<Receipt> sent = producer.send("t", "a");

        eventually().until(() -> second.requests(MetadataRequest.class).size() > 3);

        assertThat(first.requests(ProduceRequest.class)).hasSize(1);
        assertThatThrownBy(() -> producer.close(Duration.ZERO)).isInstanceOf(SendException.class);
        assertThat(failureOf(sent).outcome()).isEqualTo(SendException.Outcome.UNKNOWN);
    }

    @Test
    void oldKnowledgeDoesNotTakeAProducerBackToADeposedLeader() {
        formClusterLedBy(second, 1);
        second.on(Apis.PRODUCE, any -> produced(ErrorCode.NONE, 0));
        Producer<String, String> producer = producer(connect(options -> options.metadataMaxAge(Duration.ofMillis(10))))
                .build();
        assertThat(producer.send("t", "a")).succeedsWithin(LIMIT);

        formClusterLedBy(first, 0);
        int asked = first.requests(MetadataRequest.class).size()
                + second.requests(MetadataRequest.class).size();
        eventually()
                .until(() -> first.requests(MetadataRequest.class).size()
                                + second.requests(MetadataRequest.class).size()
                        > asked + 3);

        assertThat(producer.send("t", "b")).succeedsWithin(LIMIT);
        assertThat(first.requests(ProduceRequest.class)).isEmpty();
    }

    @Test
    void anotherClusterAtTheSameAddressIsSentNothing() throws IOException {
        first.on(Apis.PRODUCE, any -> produced(ErrorCode.NONE, 0));
        Producer<String, String> producer =
                producer(connect()).deliveryTimeout(Duration.ofSeconds(3)).build();
        assertThat(producer.send("t", "a")).succeedsWithin(LIMIT);

        first.clusterId = "impostor";
        first.dropConnections();

        assertThat(failureOf(producer.send("t", "b"))).hasMessageContaining("belongs to cluster impostor");
        assertThat(first.requests(ProduceRequest.class)).hasSize(1);
        assertCloseReports(producer, "belongs to cluster impostor");
    }

    @Test
    void unreachableClusterGivesEachKindOfClientOneMessage() throws IOException {
        first.close();
        Tideline client = connect(options -> options.connectTimeout(Duration.ofSeconds(1)));
        String message = "Cannot reach a cluster at " + first.address() + " (connection refused).";
        ProducerBuilder<String, String> brief = producer(client).deliveryTimeout(Duration.ofMillis(1500));
        CompletableFuture<Receipt> sent = brief.build().send("t", "a");
        CompletableFuture<?> transacted =
                CompletableFuture.runAsync(() -> brief.buildTransactional("id").transact(transaction -> {}));
        CompletableFuture<?> listed = client.admin().topics().list();
        Consumer<String, String> consumer = consumer(client).group("g").build();
        consumer.subscribe("t");

        assertThatThrownBy(() -> consumer.poll(LIMIT))
                .isInstanceOf(UnreachableException.class)
                .hasMessageStartingWith(message);
        assertThat(failureOf(sent))
                .hasCauseInstanceOf(UnreachableException.class)
                .hasMessageStartingWith(message);
        assertThat(failureOf(sent).outcome()).isEqualTo(SendException.Outcome.NOT_WRITTEN);
        assertThatThrownBy(listed::join)
                .cause()
                .isInstanceOf(UnreachableException.class)
                .hasMessageStartingWith(message);
        assertThatThrownBy(transacted::join)
                .cause()
                .isInstanceOf(TransactionException.class)
                .hasCauseInstanceOf(UnreachableException.class);
        assertCloseReports(client, message);
    }

    @Test
    void recordsAndTransactionsWaitForAClusterThatIsNotUpYet() {
        first.on(Apis.PRODUCE, any -> produced(ErrorCode.NONE, 0));
        coordinateGroupsOn(first);
        first.answerEverythingWith("HTTP/1.1 400 Bad Request".getBytes(UTF_8));
        Tideline client = connect(options -> options.connectTimeout(Duration.ofMillis(500)));
        CompletableFuture<Receipt> sent = producer(client).build().send("t", "a");
        TransactionalProducer<String, String> transactional = producer(client).buildTransactional("id");
        CompletableFuture<?> transacted = CompletableFuture.runAsync(() -> transactional.transact(transaction -> {}));
        // One after another, so the second ends a whole connect timeout after the producers' first.
        assertThat(client.admin().topics().list()).failsWithin(LIMIT);
        assertThat(client.admin().topics().list())
                .failsWithin(LIMIT)
                .withThrowableThat()
                .withMessageContaining("it does not speak Kafka's protocol");
        assertThat(List.of(sent, transacted)).noneMatch(CompletableFuture::isDone);

        first.answerEverythingWith(null);

        assertThat(sent).succeedsWithin(LIMIT);
        // The fake has no transactions, which only a producer that has reached it can know.
        assertThat(transacted).failsWithin(LIMIT).withThrowableThat().withMessageContaining("transaction.version");
    }

    @Test
    void producerThatGaveUpBeforeItsFirstRecordTriesAgainForIt() {
        first.on(Apis.PRODUCE, any -> produced(ErrorCode.NONE, 0));
        first.answerEverythingWith("HTTP/1.1 400 Bad Request".getBytes(UTF_8));
        Tideline client = connect(options -> options.connectTimeout(Duration.ofSeconds(1)));
        Producer<String, String> producer = producer(client).build();
        // One after another, so the second ends a whole timeout after the producer's.
        assertThat(client.admin().topics().list()).failsWithin(LIMIT);
        assertThat(client.admin().topics().list()).failsWithin(LIMIT);

        first.answerEverythingWith(null);

        assertThat(producer.send("t", "a")).succeedsWithin(LIMIT);
    }

    @Test
    void producerThatAsksForNoAnswerTakesAClosedConnectionForAHint() throws IOException {
        formClusterLedBy(first, 0);
        Producer<String, String> producer = producer(connect()).acks(Acks.NONE).build();
        producer.send("t", "a").join();
        eventually().until(() -> !first.requests(ProduceRequest.class).isEmpty());
        int asked = second.requests(MetadataRequest.class).size();

        formClusterLedBy(second, 1);
        first.dropConnections();

        eventually()
                .until(() -> second.requests(MetadataRequest.class).stream()
                        .skip(asked)
                        .anyMatch(request -> !request.topics().isEmpty()));
    }

    @Test
    void clusterThatIsTooOldIsToldApart() {
        first.on(Apis.API_VERSIONS, any -> FakeNode.versions(api -> Math.min(api.maxVersion(), 5)));

        assertThatThrownBy(connect(options -> options.connectTimeout(Duration.ofSeconds(1)))
                        .admin()
                        .topics()
                        .list()::join)
                .hasMessageContaining("older than Kafka 3.1");
    }

    @Test
    void changeThatGotNoAnswerIsNotRepeated() throws IOException {
        CompletableFuture<Void> deleted = connect().admin().topics().delete("t");
        eventually().until(() -> !first.requests(DeleteTopicsRequest.class).isEmpty());

        first.dropConnections();

        assertThat(deleted)
                .failsWithin(LIMIT)
                .withThrowableThat()
                .withCauseInstanceOf(TimedOutException.class)
                .withMessageContaining("may have acted");
        assertThat(first.requests(DeleteTopicsRequest.class)).hasSize(1);
    }

    @Test
    void closeFailsWhatIsPendingAndLeavesNoConnection() {
        Tideline client = connect();
        CompletableFuture<?> pending = client.admin().voters().describe();
        eventually().until(() -> !first.requests(DescribeQuorumRequest.class).isEmpty());

        client.close();

        assertThat(pending).failsWithin(LIMIT).withThrowableThat().withMessageContaining("closed");
        eventually().until(() -> first.connections() == 0);
        assertThatThrownBy(client::admin).isInstanceOf(IllegalStateException.class);
    }
}
