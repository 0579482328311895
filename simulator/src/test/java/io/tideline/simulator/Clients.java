package io.tideline.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.history.Entry;
import io.tideline.history.History;
import io.tideline.history.Partition;
import io.tideline.history.Send;
import io.tideline.log.replication.AppendResult;
import io.tideline.log.replication.CommitOutcome;
import io.tideline.log.replication.Leader;
import io.tideline.log.segment.ReadRange;
import io.tideline.log.segment.Records;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.RecordBatchBuilder;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/** The producers and the consumer of one partition. They ask whichever node takes itself for its leader, rightly or not. */
final class Clients {
    private static final long REQUEST_TIMEOUT_MILLIS = 1_000;
    private static final long BACKOFF_MILLIS = 100;
    private static final int MAX_IN_FLIGHT = 5;

    /** A batch of the idempotent producer, which is sent until it is acknowledged. */
    private record Pending(int number, int sequence, List<String> values, List<Send> sends) {}

    final PartitionId id;
    final History<String> history;
    final Partition name;

    private final World world;
    private final Deque<Pending> unacknowledged = new ArrayDeque<>();
    private int nextSequence;
    private int batchesMade;
    private int valuesMade;
    private long acknowledgements;
    private long resendAtMillis;
    private long position;
    private long readUntilMillis;
    private boolean stopped;

    Clients(World world, Topic topic, int index) {
        this.world = world;
        this.id = new PartitionId(topic.id(), index);
        this.name = new Partition(topic.name(), index);
        this.history = new History<>(world.clock::nowNanos);
        act();
    }

    long acknowledgements() {
        return acknowledgements;
    }

    void stop() {
        stopped = true;
    }

    static List<Entry<String>> entriesOf(Partition name, Records records) {
        return RecordBatch.split(records.bytes()).stream()
                .flatMap(batch -> batch.records().stream())
                .map(record -> new Entry<>(name, record.offset(), new String(record.key(), UTF_8)))
                .toList();
    }

    private void act() {
        if (stopped) {
            return;
        }
        if (!unacknowledged.isEmpty() && world.clock.nowMillis() >= resendAtMillis) {
            resendAtMillis = world.clock.nowMillis() + REQUEST_TIMEOUT_MILLIS;
            anyLeader().ifPresent(process -> unacknowledged.forEach(batch -> send(process, batch)));
        } else if (world.chance(80)) {
            // Mostly one batch, and now and then a burst, so that a crash finds several under way.
            for (int burst = world.chance(20) ? MAX_IN_FLIGHT : 1; burst > 0; burst--) {
                produce();
            }
        } else {
            produceOnce();
        }
        consume();
        world.clock.afterMillis(1 + world.random.nextInt(300), this::act);
    }

    private void produce() {
        // A partition takes any sequence from a producer that it does not know, so the first batch goes alone.
        if (!unacknowledged.isEmpty()
                && batchesMade - unacknowledged.element().number() >= (acknowledgements == 0 ? 1 : MAX_IN_FLIGHT)) {
            return;
        }
        List<String> values = Stream.generate(this::newValue)
                .limit(1 + world.random.nextInt(3))
                .toList();
        Pending batch = new Pending(
                batchesMade++,
                nextSequence,
                values,
                values.stream()
                        .map(value -> history.send("producer", name, value))
                        .toList());
        nextSequence += values.size();
        if (unacknowledged.isEmpty()) {
            resendAtMillis = world.clock.nowMillis() + REQUEST_TIMEOUT_MILLIS;
        }
        unacknowledged.add(batch);
        anyLeader().ifPresent(process -> send(process, batch));
    }

    private void send(NodeProcess process, Pending batch) {
        RecordBatch bytes = build(new RecordBatchBuilder().producer(1, 0, batch.sequence()), batch.values());
        Runnable retrySoon = () -> resendAtMillis = Math.min(resendAtMillis, world.clock.nowMillis() + BACKOFF_MILLIS);
        append(process, bytes, retrySoon, retrySoon, offset -> {
            if (unacknowledged.remove(batch)) {
                acknowledgements++;
                for (int i = 0; i < batch.values().size(); i++) {
                    batch.sends().get(i).acknowledged(offset + i);
                }
            }
        });
    }

    /** With one attempt, a refusal is definite. */
    private void produceOnce() {
        anyLeader().ifPresent(process -> {
            String value = newValue();
            Send send = history.send(value, name, value);
            append(
                    process,
                    build(new RecordBatchBuilder(), List.of(value)),
                    send::refused,
                    () -> {},
                    send::acknowledged);
        });
    }

    private void append(
            NodeProcess process, RecordBatch batch, Runnable refused, Runnable unknown, LongConsumer committed) {
        process.loop.execute(() -> process.store.whenRoom(() -> {
            Leader leader = process.replicas.leader(id);
            if (leader != null && leader.append(batch, true) instanceof AppendResult.Appended appended) {
                leader.awaitCommit(
                        appended.endOffset(),
                        outcome -> reply(
                                outcome == CommitOutcome.COMMITTED
                                        ? () -> committed.accept(appended.baseOffset())
                                        : unknown));
            } else {
                reply(refused);
            }
        }));
    }

    private void reply(Runnable arrival) {
        if (!world.turbulent || !world.chance(5)) {
            world.clock.afterMicros(world.delayMicros(400), arrival);
        }
    }

    private void consume() {
        if (world.clock.nowMillis() < readUntilMillis) {
            return;
        }
        if (world.chance(2)) {
            position = 0;
            history.seek("consumer", name);
        }
        readUntilMillis = world.clock.nowMillis() + REQUEST_TIMEOUT_MILLIS;
        long from = position;
        anyLeader()
                .ifPresent(process -> process.loop.execute(() -> {
                    Leader leader = process.replicas.leader(id);
                    long end = leader == null ? 0 : leader.log().state().highWatermark();
                    ReadRange range = new ReadRange(from, end, 20_000, true);
                    if (from >= end) {
                        readUntilMillis = 0;
                    } else if (leader.log().isInMemory(from)) {
                        onRead(from, leader.log().readMemory(range));
                    } else {
                        leader.log().readDisk(range, records -> onRead(from, records), failure -> {});
                    }
                }));
    }

    private void onRead(long from, Records records) {
        if (from == position) {
            entriesOf(name, records).forEach(entry -> history.read("consumer", entry));
            position = records.endOffset();
            readUntilMillis = 0;
        }
    }

    private Optional<NodeProcess> anyLeader() {
        List<NodeProcess> claimants = world.hosts.stream()
                .map(host -> host.process)
                .filter(process -> process != null && process.replicas.leader(id) != null)
                .toList();
        if (claimants.isEmpty()) {
            resendAtMillis = world.clock.nowMillis() + BACKOFF_MILLIS;
            return Optional.empty();
        }
        // Once things are calm, a client has fresh metadata after one timeout.
        return Optional.of(
                world.turbulent
                        ? world.anyOf(claimants)
                        : Collections.max(
                                claimants,
                                Comparator.comparingInt(
                                        process -> process.replicas.leader(id).epoch())));
    }

    private String newValue() {
        return id + "#" + valuesMade++;
    }

    /** The same bytes on every attempt. */
    private static RecordBatch build(RecordBatchBuilder builder, List<String> values) {
        for (String value : values) {
            int hash = new SplittableRandom(value.hashCode()).nextInt(1 << 20);
            builder.add(1_000, value.getBytes(UTF_8), new byte[hash % (hash % 23 == 0 ? 6_000 : 200)]);
        }
        return builder.build();
    }
}
