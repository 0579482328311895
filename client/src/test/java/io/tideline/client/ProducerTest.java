package io.tideline.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.buffer.ByteBuf;
import io.tideline.client.internal.producer.ProduceAttempt;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.ProduceRequest;
import io.tideline.protocol.message.ProduceResponse;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.wire.Api;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ProducerTest extends OnFakeNodes {
    @Test
    void sendWaitsWhileTheBufferIsFullAndGoesOnWhenThereIsRoom() throws Exception {
        CompletableFuture<Void> gate = new CompletableFuture<>();
        first.on(
                Apis.PRODUCE,
                any -> gate.thenApply(open -> produced(ErrorCode.NONE, 0)).join());
        Tideline client = connect();
        SimpleMeterRegistry meters = new SimpleMeterRegistry();
        new ClientMeters(client).bindTo(meters);
        Producer<String, String> producer = producer(client).bufferBytes(10_000).build();
        AtomicInteger taken = new AtomicInteger();
        Thread sender = new Thread(() -> {
            while (taken.get() < 100) {
                producer.send("t", "x".repeat(1000));
                taken.incrementAndGet();
            }
        });

        sender.start();
        eventually().until(() -> sender.getState() == Thread.State.TIMED_WAITING);
        assertThat(taken).hasValue(9);
        assertThat(meters.get("tideline.client.buffered.bytes").gauge().value()).isBetween(9000.0, 10_000.0);

        gate.complete(null);
        sender.join();
        producer.flush();
        assertThat(meters.get("tideline.client.sent.records").functionCounter().count())
                .isEqualTo(100);
        assertThat(meters.get("tideline.client.buffered.bytes").gauge().value()).isZero();
    }

    @ParameterizedTest
    @EnumSource(names = {"NONE", "GZIP"})
    void recordsLingerUntilTheBatchIsFullOrFlushed(Compression compression) {
        first.on(Apis.PRODUCE, any -> produced(ErrorCode.NONE, 0));
        Producer<String, String> producer = producer(connect())
                .compression(compression)
                .linger(Duration.ofHours(1))
                .deliveryTimeout(Duration.ofHours(2))
                .batchBytes(1000)
                .build();

        List<CompletableFuture<Receipt>> sends = Stream.of("a", "b", "c", "d")
                .map(letter -> producer.send("t", letter.repeat(280)))
                .toList();

        assertThat(sends.get(2))
                .succeedsWithin(LIMIT)
                .extracting(Receipt::offset)
                .isEqualTo(2L);
        assertThat(sends.get(3)).isNotDone();
        producer.flush();
        assertThat(sends.get(3)).isCompleted();
        assertThat(first.requests(ProduceRequest.class)).hasSize(2);
    }

    @Test
    void deposedLeadersRefusalIsCertainFromTidelineAlone() {
        ProduceResponse.PartitionProduceResponse refusal = produced(ErrorCode.NOT_LEADER_OR_FOLLOWER, -1)
                .responses()
                .get(0)
                .partitionResponses()
                .get(0);

        assertThat(((ProduceAttempt.Failed) ProduceAttempt.of(FakeNode.PARTITION, refusal, true)).certain())
                .isTrue();
        assertThat(((ProduceAttempt.Failed) ProduceAttempt.of(FakeNode.PARTITION, refusal, false)).certain())
                .isFalse();
    }

    @Test
    void serializerOrPartitionerThatThrowsFailsOnlyItsRecord() {
        first.on(Apis.PRODUCE, any -> produced(ErrorCode.NONE, 0));
        Producer<String, String> producer = connect()
                .producer(Serializer.string(), (String text) -> new byte[Integer.parseInt(text)])
                .partitioner((topic, key, value, count) -> key == null ? 0 : 7)
                .build();

        assertThat(failureOf(producer.send("t", "one")))
                .hasMessageStartingWith("Cannot serialize the record's value")
                .hasRootCauseInstanceOf(NumberFormatException.class);
        assertThat(failureOf(producer.send("t", "before metadata", "1")))
                .hasMessageStartingWith("The partitioner failed");
        assertThat(producer.send("t", "1")).succeedsWithin(LIMIT);
        assertThat(failureOf(producer.send("t", "after metadata", "1")).outcome())
                .isEqualTo(SendException.Outcome.NOT_WRITTEN);
        assertThat(failureOf(producer.send("t", Integer.toString(33 << 20))))
                .hasMessageContaining("larger than the producer's whole buffer");
        assertCloseReports(producer, "Cannot serialize");
    }

    @Test
    void flushReportsAFailureThatNobodyLookedAtOnce() {
        first.on(Apis.PRODUCE, any -> produced(ErrorCode.INVALID_RECORD, -1));
        Producer<String, String> producer = producer(connect()).build();
        producer.send("t", "a");

        assertThatThrownBy(producer::flush).isInstanceOf(SendException.class).hasMessageContaining("INVALID_RECORD");
        producer.flush();
    }

    @Test
    void closeReportsAnEarlierFailureThatNobodyLookedAtOnce() {
        first.on(Apis.PRODUCE, any -> produced(ErrorCode.INVALID_RECORD, -1));
        Producer<String, String> producer = producer(connect()).build();
        eventually().until(producer.send("t", "a")::isDone);
        first.on(Apis.PRODUCE, any -> produced(ErrorCode.NONE, 0));
        CompletableFuture<Receipt> later = producer.send("t", "b");

        assertCloseReports(producer, "INVALID_RECORD");
        assertThat(later).isCompleted();
        producer.close();
    }

    @Test
    void closingTheClientReportsARecordThatItsProducerNeverTook() {
        Tideline client = connect();
        producer(client).bufferBytes(4096).build().send("t", "x".repeat(5000));

        assertCloseReports(client, "whole buffer");
    }

    @Test
    void arrayMayBeReusedAsSoonAsSendReturns() {
        CompletableFuture<Void> gate = new CompletableFuture<>();
        first.on(
                Apis.API_VERSIONS,
                any -> gate.thenApply(open -> FakeNode.versions(Api::maxVersion))
                        .join());
        first.on(Apis.PRODUCE, any -> produced(ErrorCode.NONE, 0));
        Producer<byte[], byte[]> producer =
                connect().producer(Serializer.bytes(), Serializer.bytes()).build();
        byte[] reused = {1};

        CompletableFuture<Receipt> sent = producer.send("t", reused);
        reused[0] = 2;
        gate.complete(null);

        assertThat(sent).succeedsWithin(LIMIT);
        ByteBuf records = first.requests(ProduceRequest.class)
                .get(0)
                .topicData()
                .get(0)
                .partitionData()
                .get(0)
                .records();
        assertThat(RecordBatch.split(records).get(0).records().get(0).value()).containsExactly(1);
    }

    @Test
    void callbackThatWouldWaitForItsOwnThreadThrows() {
        first.on(Apis.PRODUCE, any -> produced(ErrorCode.NONE, 0));
        Producer<String, String> producer =
                producer(connect()).linger(Duration.ofMinutes(1)).build();

        CompletableFuture<?> joins = producer.send("t", "a")
                .thenApply(receipt -> producer.send("t", "b").join());
        CompletableFuture<?> flushes = producer.send("t", "c").thenRun(producer::flush);
        producer.flush();

        assertThat(List.of(joins, flushes))
                .allSatisfy(callback -> assertThat(callback)
                        .failsWithin(LIMIT)
                        .withThrowableThat()
                        .withCauseInstanceOf(IllegalStateException.class));
    }

    @Test
    void everyRecordThatRacesWithCloseEnds() throws InterruptedException {
        first.on(Apis.PRODUCE, any -> produced(ErrorCode.NONE, 0));
        for (int round = 0; round < 10; round++) {
            Producer<String, String> producer =
                    producer(connect()).bufferBytes(4096).build();
            Queue<CompletableFuture<Receipt>> sends = new ConcurrentLinkedQueue<>();
            List<Thread> senders = Stream.generate(() -> new Thread(() -> assertThatThrownBy(() -> {
                                while (true) {
                                    sends.add(producer.send("t", "x"));
                                }
                            })
                            .isInstanceOf(IllegalStateException.class)))
                    .limit(3)
                    .toList();
            senders.forEach(Thread::start);
            eventually().until(() -> sends.size() > 100);

            assertThat(catchThrowable(producer::close))
                    .as("the failure of one that came too late, if any did")
                    .satisfiesAnyOf(
                            thrown -> assertThat(thrown).isNull(),
                            thrown -> assertThat(thrown).hasMessageContaining("closed before it had taken"));
            for (Thread sender : senders) {
                sender.join();
            }

            assertThat(sends).allMatch(CompletableFuture::isDone);
        }
    }
}
