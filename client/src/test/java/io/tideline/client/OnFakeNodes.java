package io.tideline.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.FetchRequest;
import io.tideline.protocol.message.FetchResponse;
import io.tideline.protocol.message.FetchResponse.FetchableTopicResponse;
import io.tideline.protocol.message.FindCoordinatorResponse;
import io.tideline.protocol.message.ProduceResponse;
import io.tideline.protocol.message.ProduceResponse.PartitionProduceResponse;
import io.tideline.protocol.message.ProduceResponse.TopicProduceResponse;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.RecordBatchBuilder;
import io.tideline.protocol.wire.Message;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;

/** Two scripted nodes, of which the second is no member until a test says so. */
abstract class OnFakeNodes {
    static final Duration LIMIT = Duration.ofSeconds(20);

    final FakeNode first = new FakeNode(1);
    final FakeNode second = new FakeNode(2);
    private final List<Tideline> clients = new ArrayList<>();

    @AfterEach
    void closeAll() throws IOException {
        try (first;
                second) {
            clients.forEach(Tideline::close);
        }
    }

    Tideline connect() {
        return connect(options -> options);
    }

    /** No request times out within a test, so what happens sooner has another cause. */
    Tideline connect(UnaryOperator<TidelineBuilder> options) {
        Tideline client = options.apply(Tideline.builder(first.address())
                        .connectTimeout(Duration.ofHours(1))
                        .requestTimeout(Duration.ofHours(1)))
                .connect();
        clients.add(client);
        return client;
    }

    void formClusterLedBy(FakeNode leader, int epoch) {
        for (FakeNode node : List.of(first, second)) {
            node.members = List.of(first, second);
            node.leader = leader.id;
            node.leaderEpoch = epoch;
        }
    }

    void coordinateGroupsOn(FakeNode coordinator) {
        for (FakeNode node : List.of(first, second)) {
            node.on(
                    Apis.FIND_COORDINATOR,
                    any -> FindCoordinatorResponse.builder()
                            .coordinators(List.of(FindCoordinatorResponse.Coordinator.builder()
                                    .nodeId(coordinator.id)
                                    .host(coordinator.host())
                                    .port(coordinator.port())
                                    .build()))
                            .build());
        }
    }

    /** Has the first node keep what is produced, and serve it. */
    List<RecordBatch> keepALog() {
        List<RecordBatch> log = new CopyOnWriteArrayList<>();
        first.on(Apis.PRODUCE, request -> {
            RecordBatch batch = RecordBatch.split(
                            request.topicData().get(0).partitionData().get(0).records())
                    .get(0);
            long offset = log.isEmpty() ? 0 : log.get(log.size() - 1).endOffset();
            batch.assign(offset, 0);
            log.add(batch);
            return produced(ErrorCode.NONE, offset);
        });
        first.on(Apis.FETCH, request -> fetched(request, log.toArray(RecordBatch[]::new)));
        return log;
    }

    static ProducerBuilder<String, String> producer(Tideline client) {
        return client.producer(Serializer.string(), Serializer.string());
    }

    static ConsumerBuilder<String, String> consumer(Tideline client) {
        return client.consumer(Deserializer.string(), Deserializer.string());
    }

    static <K, V> Consumer<K, V> atOffsetZero(ConsumerBuilder<K, V> builder) {
        Consumer<K, V> consumer = builder.build();
        consumer.assign(List.of(FakeNode.PARTITION));
        consumer.seek(FakeNode.PARTITION, 0);
        return consumer;
    }

    static ConditionFactory eventually() {
        return Awaitility.await()
                .atMost(LIMIT)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .pollInSameThread();
    }

    static ProduceResponse produced(ErrorCode error, long offset) {
        return ProduceResponse.builder()
                .responses(List.of(new TopicProduceResponse(
                        "t",
                        Message.NO_UUID,
                        List.of(PartitionProduceResponse.builder()
                                .errorCode(error.code())
                                .baseOffset(offset)
                                .build()))))
                .build();
    }

    static RecordBatch batch(long offset, int epoch, String... values) {
        RecordBatchBuilder builder = new RecordBatchBuilder();
        Stream.of(values).forEach(value -> builder.add(0, null, value.getBytes(UTF_8)));
        RecordBatch batch = builder.build();
        batch.assign(offset, epoch);
        return batch;
    }

    /** Those that end after the offset asked for. With none it holds the request, as a node does for a while. */
    static FetchResponse fetched(FetchRequest request, RecordBatch... log) {
        long offset = request.topics().get(0).partitions().get(0).fetchOffset();
        ByteBuf records = Unpooled.buffer();
        Stream.of(log).filter(batch -> batch.endOffset() > offset).forEach(batch -> records.writeBytes(batch.bytes()));
        return records.isReadable()
                ? fetched(FetchResponse.PartitionData.builder()
                        .highWatermark(log[log.length - 1].endOffset())
                        .lastStableOffset(log[log.length - 1].endOffset())
                        .records(records)
                        .build())
                : null;
    }

    static FetchResponse fetched(FetchResponse.PartitionData answer) {
        return FetchResponse.builder()
                .responses(List.of(new FetchableTopicResponse("t", FakeNode.TOPIC_ID, List.of(answer))))
                .build();
    }

    static void assertCloseReports(AutoCloseable producerOrClient, String failure) {
        assertThatThrownBy(producerOrClient::close)
                .isInstanceOf(SendException.class)
                .hasMessageContaining(failure);
    }

    static SendException failureOf(CompletableFuture<Receipt> send) {
        assertThat(send).failsWithin(LIMIT);
        return (SendException) send.handle((receipt, failure) -> failure).join();
    }
}
