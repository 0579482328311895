package io.tideline.client.internal.producer;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.tideline.client.Acks;
import io.tideline.client.Compression;
import io.tideline.client.SendException;
import io.tideline.client.TopicPartition;
import io.tideline.client.internal.ClientCounters;
import io.tideline.client.internal.ClientLoop;
import io.tideline.client.internal.ConnectionException;
import io.tideline.client.internal.ProducerIdentity;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.RecordBatchBuilder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class PartitionWriterTest {
    private record OnWire(ProducerBatch batch, RecordBatch bytes) {}

    private static final Endpoint NODE = new Endpoint("127.0.0.1", 1);
    private static final int BUFFER_BYTES = 1 << 24;
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final ProduceAttempt NO_ANSWER =
            ProduceAttempt.of(new ConnectionException(NODE, "it closed the connection", true));
    private static final ClientLoop LOOP = new ClientLoop("test");

    private final FakeLeader leader = new FakeLeader();
    private final BufferPool bufferPool = new BufferPool(BUFFER_BYTES, new ClientCounters());
    private final ArrayDeque<Runnable> compressions = new ArrayDeque<>();
    private PartitionBuffer buffer;
    private final List<RecordFuture> deliveries = new ArrayList<>();
    private final List<Integer> completionOrder = new ArrayList<>();
    private final ArrayDeque<OnWire> wire = new ArrayDeque<>();
    private ProducerIdentity id = new ProducerIdentity(7, (short) 0);
    private PartitionWriter writer;
    private long now;

    PartitionWriterTest() {
        use(Compression.NONE);
    }

    @AfterAll
    static void endLoop() {
        LOOP.close(() -> {});
    }

    @Test
    void secondBatchWaitsUntilTheLeaderKnowsTheProducer() {
        add(100, 4);

        assertThat(sendAll()).isEqualTo(1);
        answer(this::written);
        assertThat(sendAll()).isEqualTo(PartitionWriter.MAX_IN_FLIGHT);
    }

    @Test
    void withoutIdempotenceOneBatchGoesAtATime() {
        writer = new PartitionWriter(buffer, null, TIMEOUT, bufferPool, new ClientCounters());
        add(100, 4);
        sendAll();
        answer(this::written);

        assertThat(sendAll()).isEqualTo(1);
    }

    @Test
    void batchThatIsTooLargeIsSplitAndOnlyTheRecordAtFaultFails() {
        leader.maxBatchBytes = 100;
        add(2, 4);
        add(1, 50);
        add(2, 4);
        drain();

        assertThat(leader.log).containsExactly(0, 1, 3, 4);
        assertThat(failureOf(2).outcome()).isEqualTo(SendException.Outcome.NOT_WRITTEN);
        verify("the story");
    }

    @Test
    void recordThatTheLeaderNamesFailsAloneAndTheRestKeepTheirOrder() {
        leader.badRecords = Set.of(1, 4);
        add(6, 4);
        drain();

        assertThat(leader.log).containsExactly(0, 2, 3, 5);
        assertThat(failureOf(4).outcome()).isEqualTo(SendException.Outcome.NOT_WRITTEN);
        verify("the story");
    }

    @Test
    void batchWhoseRecordsAreAllAtFaultIsNotSplit() {
        leader.badRecords = Set.of(0, 1, 2);
        add(3, 4);
        drain();

        assertThat(leader.refusedBatches).isEqualTo(1);
    }

    @Test
    void batchThatIsCompressedFirstWaitsForThoseBeforeIt() {
        use(Compression.GZIP);
        add(3, 100);
        assertThat(compressions).as("the batches that are full").hasSize(2);

        compressions.removeLast().run();
        assertThat(sendAll()).isZero();
        assertThat(bufferPool.bufferedBytes()).isGreaterThan(300);

        drain();
        assertThat(leader.log).containsExactly(0, 1, 2);
        verify("the story");
    }

    @Test
    void recordThatComesDuringACompressionBeginsAnotherBatch() {
        use(Compression.GZIP);
        add(1, 4);
        sendAll();
        add(1, 4);
        compressAll();

        assertThat(sendAll()).isEqualTo(1);
        assertThat(wire.getFirst().bytes().records()).hasSize(1);
        drain();
        assertThat(leader.log).containsExactly(0, 1);
    }

    @Test
    void batchThatExpiresBeforeItsCompressionIsNotWrittenAndNotCompressed() {
        use(Compression.GZIP);
        add(1, 4);
        sendAll();
        ProducerBatch waiting = buffer.last();

        now += TIMEOUT.toNanos();
        writer.expire(now);

        assertThat(failureOf(0).outcome()).isEqualTo(SendException.Outcome.NOT_WRITTEN);
        assertThat(waiting.isCompressing()).isFalse();
        verify("the story");
    }

    @Test
    void timeoutSaysUnknownOnlyForWhatHasLeft() {
        add(1, 4);
        sendAll();
        answer(bytes -> NO_ANSWER);
        add(1, 4);
        now += TIMEOUT.toNanos();
        writer.expire(now);

        assertThat(failureOf(0).outcome()).isEqualTo(SendException.Outcome.UNKNOWN);
        assertThat(failureOf(0)).hasMessageContaining("within 10 s").hasMessageContaining("closed the connection");
        assertThat(failureOf(1).outcome()).isEqualTo(SendException.Outcome.NOT_WRITTEN);
    }

    @Test
    void partitionThatHasUsedUpItsEpochsTakesANewId() {
        id = new ProducerIdentity(7, (short) (Short.MAX_VALUE - 1));
        add(1, 4);
        drain();
        add(1, 4);
        sendAll();
        answer(bytes -> FakeLeader.refusal(ErrorCode.INVALID_RECORD));
        add(1, 4);
        sendAll();

        assertThat(wire.getFirst().bytes().producerId()).isEqualTo(8);
        drain();
        assertThat(leader.log).containsExactly(0, 2);
    }

    @Test
    void everyMixOfFaultsKeepsOrderAndTellsTheTruth() {
        Set<SendException.Outcome> seen = EnumSet.noneOf(SendException.Outcome.class);
        for (int seed = 0; seed < Integer.getInteger("seeds", 500); seed++) {
            PartitionWriterTest run = new PartitionWriterTest();
            run.use(seed % 10 == 0 ? Compression.GZIP : Compression.NONE);
            run.endure(new Random(seed));
            run.verify("seed " + seed);
            IntStream.range(0, run.deliveries.size())
                    .filter(i -> run.deliveries.get(i).isCompletedExceptionally())
                    .forEach(i -> seen.add(run.failureOf(i).outcome()));
        }
        assertThat(seen).hasSize(2);
    }

    private void endure(Random random) {
        leader.maxBatchBytes = random.nextBoolean() ? 130 : 1000;
        List<RecordBatch> delayed = new ArrayList<>();
        for (int step = 0; step < 300; step++) {
            now += TimeUnit.MILLISECONDS.toNanos(random.nextInt(40) == 0 ? random.nextInt(8000) : random.nextInt(100));
            add(random.nextInt(4), random.nextInt(25) == 0 ? 80 : 4);
            writer.expire(now);
            if (!compressions.isEmpty()) {
                // Threads finish in any order.
                (random.nextBoolean() ? compressions.removeFirst() : compressions.removeLast()).run();
            }
            sendAll();
            switch (random.nextInt(12)) {
                case 0 -> answer(bytes -> FakeLeader.refusal(ErrorCode.NOT_LEADER_OR_FOLLOWER));
                case 1 ->
                    answer(bytes -> {
                        leader.append(bytes);
                        return NO_ANSWER;
                    });
                case 2 -> {
                    // The connection breaks, and what was in it may still arrive, at any time.
                    wire.forEach(sent -> delayed.add(sent.bytes()));
                    while (!wire.isEmpty()) {
                        answer(bytes -> NO_ANSWER);
                    }
                }
                case 3 -> {
                    for (int left = random.nextInt(4); left > 0 && !delayed.isEmpty(); left--) {
                        leader.append(delayed.remove(0));
                    }
                }
                case 4, 5 -> {}
                default -> answer(this::written);
            }
        }
        drain();
        delayed.forEach(leader::append);
        add(1, 4);
        drain();
        assertThat(deliveries.get(deliveries.size() - 1))
                .as("a record sent after the faults")
                .isCompleted();
    }

    private void verify(String what) {
        assertThat(leader.log).as(what).isSorted().doesNotHaveDuplicates();
        assertThat(completionOrder).as(what).isSorted().hasSameSizeAs(deliveries);
        assertThat(bufferPool.bufferedBytes()).as(what).isZero();
        Set<Integer> logged = Set.copyOf(leader.log);
        for (int i = 0; i < deliveries.size(); i++) {
            if (!deliveries.get(i).isCompletedExceptionally()) {
                assertThat(leader.log.get((int) deliveries.get(i).join().offset()))
                        .as(what)
                        .isEqualTo(i);
            } else if (failureOf(i).outcome() == SendException.Outcome.NOT_WRITTEN) {
                assertThat(logged.contains(i))
                        .as("%s: record %s is in the log", what, i)
                        .isFalse();
            }
        }
    }

    private void add(int records, int valueBytes) {
        for (int i = 0; i < records; i++) {
            int number = deliveries.size();
            byte[] value = ByteBuffer.allocate(valueBytes).putInt(number).array();
            int reserved = (int) RecordBatchBuilder.maxSizeOf(null, value, List.of()) + RecordFuture.OVERHEAD_BYTES;
            assertThat(bufferPool.tryReserve(reserved)).isTrue();
            RecordFuture delivery = new RecordFuture(LOOP, 0, reserved);
            delivery.whenComplete((receipt, failure) -> completionOrder.add(number));
            deliveries.add(delivery);
            buffer.add(new SerializedRecord(null, value, List.of(), 0, delivery), () -> now);
        }
    }

    private void use(Compression compression) {
        buffer = new PartitionBuffer(
                new TopicPartition("t", 0),
                new ProducerSettings(
                        Acks.ALL, true, compression, 1, 200, Duration.ZERO, BUFFER_BYTES, TIMEOUT, false, null, null),
                compressions::add,
                any -> {});
        writer = new PartitionWriter(
                buffer,
                new Sequencer(() -> id, retired -> id = new ProducerIdentity(retired + 1, (short) 0), false),
                TIMEOUT,
                bufferPool,
                new ClientCounters());
    }

    private void compressAll() {
        while (!compressions.isEmpty()) {
            compressions.removeFirst().run();
        }
    }

    private int sendAll() {
        while (writer.nanosUntilSendable(NODE, now) == 0 && !writer.isCompressing()) {
            if (writer.needsCompression()) {
                writer.compress();
                break;
            }
            ProducerBatch batch = writer.send(NODE);
            wire.add(new OnWire(
                    batch,
                    RecordBatch.at(
                            Unpooled.wrappedBuffer(
                                    ByteBufUtil.getBytes(batch.sealed().bytes())),
                            0)));
        }
        return wire.size();
    }

    private void answer(Function<RecordBatch, ProduceAttempt> how) {
        OnWire first = wire.poll();
        if (first != null) {
            writer.onAttempt(first.batch(), how.apply(first.bytes()), now);
        }
    }

    private ProduceAttempt written(RecordBatch bytes) {
        return leader.append(bytes);
    }

    private void drain() {
        for (int steps = 0; !writer.isIdle() || !wire.isEmpty(); steps++) {
            assertThat(steps).as("steps to drain").isLessThan(10_000);
            now += TimeUnit.MILLISECONDS.toNanos(50);
            compressAll();
            sendAll();
            answer(this::written);
        }
    }

    private SendException failureOf(int record) {
        return (SendException)
                deliveries.get(record).handle((receipt, failure) -> failure).join();
    }
}
