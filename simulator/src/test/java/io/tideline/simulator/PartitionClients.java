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
import io.tideline.metadata.topic.TopicCleaning;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.RecordBatchBuilder;
import io.tideline.protocol.record.RecordHeader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/** The producers and the consumer of one partition. They ask whichever node takes itself for its leader, rightly or not. */
final class PartitionClients {
    private static final long REQUEST_TIMEOUT_MILLIS = 1_000;
    private static final long BACKOFF_MILLIS = 100;
    private static final int MAX_IN_FLIGHT = 5;

    /** A batch of the idempotent producer, which is sent until it is acknowledged. */
    private record Pending(int number, int sequence, long sentMillis, List<Value> values, List<Send> sends) {}

    /** A record, which carries its name in a header. The key is null unless the topic is compacted. */
    private record Value(String name, String key, boolean tombstone, int bytes, long timestamp) {}

    final PartitionId id;
    final History<String> history;
    final Partition name;

    final TopicCleaning cleaning;
    private final World world;
    private final boolean deletesRecords;

    /** When each acknowledged record was first sent, by offset. */
    private final NavigableMap<Long, Long> sentMillis = new TreeMap<>();

    private final Deque<Pending> unacknowledged = new ArrayDeque<>();
    private int nextSequence;
    private int batchesMade;
    private int valuesMade;
    private long acknowledgements;
    private long resendAtMillis;
    private long position;
    private long readUntilMillis;
    private boolean stopped;
    private long deletionAskedBelow;

    PartitionClients(World world, Topic topic, int index) {
        this.world = world;
        this.id = new PartitionId(topic.id(), index);
        this.name = new Partition(topic.name(), index);
        this.history = new History<>(world.clock::nowNanos);
        this.cleaning = topic.config().cleaning(world.topicDefaults);
        this.deletesRecords = cleaning.deletes() && world.chance(30);
        world.invariants.watchStart(id, this::onStartMoved);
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
                .map(record -> new Entry<>(
                        name,
                        record.offset(),
                        new String(record.headers().get(0).value(), UTF_8)))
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
        if (deletesRecords && world.chance(3)) {
            deleteRecords();
        }
        world.clock.afterMillis(1 + world.random.nextInt(300), this::act);
    }

    private void produce() {
        // A partition takes any sequence from a producer that it does not know, so the first batch goes alone.
        if (!unacknowledged.isEmpty()
                && batchesMade - unacknowledged.element().number() >= (acknowledgements == 0 ? 1 : MAX_IN_FLIGHT)) {
            return;
        }
        List<Value> values = Stream.generate(this::newValue)
                .limit(1 + world.random.nextInt(3))
                .toList();
        Pending batch = new Pending(
                batchesMade++,
                nextSequence,
                world.clock.nowMillis(),
                values,
                values.stream().map(value -> send("producer", value)).toList());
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
                    sentMillis.put(offset + i, batch.sentMillis());
                }
            }
        });
    }

    /** With one attempt, a refusal is definite. */
    private void produceOnce() {
        anyLeader().ifPresent(process -> {
            Value value = newValue();
            Send send = send(value.name(), value);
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
        process.loop.execute(() -> process.whenWritable(id, batch.producerId(), unpin -> {
            Leader leader = process.replicas.leader(id);
            AppendResult result = leader == null ? null : leader.append(batch, true);
            unpin.run();
            if (result instanceof AppendResult.Appended appended) {
                leader.awaitCommit(
                        appended.endOffset(),
                        outcome -> world.reply(
                                outcome == CommitOutcome.COMMITTED
                                        ? () -> committed.accept(appended.baseOffset())
                                        : unknown));
            } else {
                world.reply(refused);
            }
        }));
    }

    private Send send(String producer, Value value) {
        Send send = history.send(producer, name, value.name());
        return value.key() == null ? send : value.tombstone() ? send.tombstone(value.key()) : send.keyed(value.key());
    }

    private void deleteRecords() {
        anyLeader()
                .ifPresent(process -> process.loop.execute(() -> {
                    Leader leader = process.replicas.leader(id);
                    if (leader != null && leader.knowsEnd()) {
                        long offset = Math.max(0, leader.log().state().highWatermark() - world.random.nextInt(30));
                        deletionAskedBelow = Math.max(deletionAskedBelow, offset);
                        leader.deleteBelow(offset, outcome -> {
                            if (outcome == CommitOutcome.COMMITTED) {
                                world.reply(() -> {
                                    // Once stopped, the logs are being read for the verdict, perhaps from before this.
                                    if (!stopped) {
                                        history.trimmed(name, offset);
                                    }
                                    world.invariants.onRecordsDeleted(id, offset);
                                });
                            }
                        });
                    }
                }));
    }

    /** Nothing may go that was not asked to and has not had its time. */
    private void onStartMoved(long start) {
        Map.Entry<Long, Long> newest = sentMillis.lowerEntry(start);
        if (newest != null
                && newest.getKey() >= deletionAskedBelow
                && (!cleaning.deletes()
                        || cleaning.retentionMillis() < 0
                        || world.clock.nowMillis() - newest.getValue() < cleaning.retentionMillis())) {
            throw new AssertionError("Offset %s of %s, sent at %s ms, is deleted at %s ms under %s"
                    .formatted(newest.getKey(), id, newest.getValue(), world.clock.nowMillis(), cleaning));
        }
        history.mayBeTrimmed(name, start);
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
                    } else if (from < leader.log().state().startOffset()) {
                        position = Math.max(position, leader.log().state().startOffset());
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
            entriesOf(name, records).stream()
                    .filter(entry -> entry.offset() >= from)
                    .forEach(entry -> history.read("consumer", entry));
            position = records.endOffset();
            readUntilMillis = 0;
        }
    }

    private Optional<NodeProcess> anyLeader() {
        Optional<NodeProcess> leader = world.anyLeader(id);
        if (leader.isEmpty()) {
            resendAtMillis = world.clock.nowMillis() + BACKOFF_MILLIS;
        }
        return leader;
    }

    private Value newValue() {
        // Keys go out of use one by one, so that what is left of each stays to be checked.
        String key = cleaning.compacts() ? "key " + (valuesMade / 8 + world.random.nextInt(6)) : null;
        return new Value(
                id + "#" + valuesMade++,
                key,
                key != null && world.chance(25),
                world.random.nextInt(world.chance(4) ? 6_000 : 200),
                world.wallMillis() + (world.chance(3) ? 1L << 40 : world.chance(20) ? -900_000_000 : 0));
    }

    private static RecordBatch build(RecordBatchBuilder builder, List<Value> values) {
        for (Value value : values) {
            builder.add(
                    value.timestamp(),
                    value.key() == null ? null : value.key().getBytes(UTF_8),
                    value.tombstone() ? null : new byte[value.bytes()],
                    List.of(new RecordHeader("name", value.name().getBytes(UTF_8))));
        }
        return builder.build();
    }
}
