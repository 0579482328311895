package io.tideline.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.history.Entry;
import io.tideline.history.History;
import io.tideline.history.Partition;
import io.tideline.history.Send;
import io.tideline.log.format.Stored.LostProducers;
import io.tideline.log.segment.Records;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.topic.TopicCleaning;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.ProducerIdLayout;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DeleteRecordsRequest.DeleteRecordsPartition;
import io.tideline.protocol.record.BatchRecord;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.RecordBatchBuilder;
import io.tideline.protocol.record.RecordHeader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/**
 * The clients of one partition: an idempotent producer, producers that try once, a consumer, and an admin client that
 * looks up offsets and deletes records. They ask whichever node takes itself for the leader, rightly or not.
 */
final class PartitionClients {
    private static final long REQUEST_TIMEOUT_MILLIS = 1_000;
    private static final long BACKOFF_MILLIS = 100;
    private static final int MAX_IN_FLIGHT = 5;

    /** As docs/guarantees.md lists them. Any other error means that the batch was not written. */
    private static final Set<ErrorCode> UNKNOWN_OUTCOMES =
            EnumSet.of(ErrorCode.REQUEST_TIMED_OUT, ErrorCode.NOT_ENOUGH_REPLICAS_AFTER_APPEND);

    private static final Set<ErrorCode> RETRIABLE_REFUSALS = EnumSet.of(
            ErrorCode.NOT_LEADER_OR_FOLLOWER,
            ErrorCode.UNKNOWN_TOPIC_ID,
            ErrorCode.NOT_ENOUGH_REPLICAS,
            ErrorCode.KAFKA_STORAGE_ERROR,
            ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER);

    /** A batch of the idempotent producer, which is sent until it is acknowledged. */
    private record Pending(
            long producerId, int number, int sequence, long sentMillis, List<Value> values, List<Send> sends) {}

    /** A record, which carries its name in a header. The key is null unless the topic is compacted. */
    private record Value(String name, String key, boolean tombstone, int bytes, long timestamp) {}

    final PartitionId id;
    final History<String> history;
    final Partition name;

    final TopicCleaning cleaning;
    private final World world;
    private final Topic topic;
    private final Fetcher consumer;
    private final OffsetLookups lookups;
    private final boolean deletesRecords;

    /** When each acknowledged record was first sent, by offset. */
    private final NavigableMap<Long, Long> sentMillis = new TreeMap<>();

    /** The timestamp of each, by offset. */
    private final NavigableMap<Long, Long> timestamps = new TreeMap<>();

    private final Deque<Pending> unacknowledged = new ArrayDeque<>();
    private int producersReplaced;
    private int nextSequence;
    private int batchesMade;
    private int valuesMade;
    private long acknowledgements;
    private boolean producerIsNew = true;
    private long resendAtMillis;
    private boolean stopped;
    private long deletionAskedBelow;

    PartitionClients(World world, Topic topic, int index, Fetcher consumer) {
        this.world = world;
        this.topic = topic;
        this.consumer = consumer;
        this.id = new PartitionId(topic.id(), index);
        this.name = new Partition(topic.name(), index);
        this.history = new History<>(world.clock::nowNanos);
        this.cleaning = topic.config().cleaning(world.topicDefaults);
        this.deletesRecords = cleaning.deletes() && world.chance(30);
        world.invariants.watchStart(id, this::onStartMoved);
        this.lookups = new OffsetLookups(world, topic.name(), id);
        consumer.assign(new FetchPosition(
                world,
                topic,
                index,
                record -> history.read("consumer", entryOf(name, record)),
                () -> history.seek("consumer", name)));
        act();
    }

    long acknowledgements() {
        return acknowledgements;
    }

    /** The consumer reads on. */
    void stop() {
        stopped = true;
        lookups.stop();
    }

    /** For a topic that is about to be deleted. */
    void abandon() {
        stop();
        consumer.unassign(id);
    }

    static List<Entry<String>> entriesOf(Partition name, Records records) {
        return RecordBatch.split(records.bytes()).stream()
                .flatMap(batch -> batch.records().stream())
                .map(record -> entryOf(name, record))
                .toList();
    }

    private static Entry<String> entryOf(Partition name, BatchRecord record) {
        return new Entry<>(
                name, record.offset(), new String(record.headers().get(0).value(), UTF_8));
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
        if (world.chance(15)) {
            lookUpOffset();
        }
        if (deletesRecords && world.chance(3)) {
            deleteRecords();
        }
        world.clock.afterMillis(1 + world.random.nextInt(300), this::act);
    }

    private void produce() {
        // Compaction can make a replica forget producers, and then it takes any first sequence from one.
        int maxInFlight = producerIsNew && cleaning.compacts() ? 1 : MAX_IN_FLIGHT;
        if (!unacknowledged.isEmpty() && batchesMade - unacknowledged.element().number() >= maxInFlight) {
            return;
        }
        List<Value> values = Stream.generate(this::newValue)
                .limit(1 + world.random.nextInt(3))
                .toList();
        Pending batch = new Pending(
                producerId(),
                batchesMade++,
                nextSequence,
                world.clock.nowMillis(),
                values,
                values.stream()
                        .map(value -> send("producer " + producersReplaced, value))
                        .toList());
        nextSequence += values.size();
        if (unacknowledged.isEmpty()) {
            resendAtMillis = world.clock.nowMillis() + REQUEST_TIMEOUT_MILLIS;
        }
        unacknowledged.add(batch);
        anyLeader().ifPresent(process -> send(process, batch));
    }

    private void send(NodeProcess process, Pending batch) {
        RecordBatch bytes =
                build(new RecordBatchBuilder().producer(batch.producerId(), 0, batch.sequence()), batch.values());
        Runnable retrySoon = () -> resendAtMillis = Math.min(resendAtMillis, world.clock.nowMillis() + BACKOFF_MILLIS);
        Consumer<ErrorCode> refused = error -> {
            if (unacknowledged.contains(batch) && cannotGoOn(process, error)) {
                replaceProducer();
            }
            retrySoon.run();
        };
        append(process, bytes, refused, retrySoon, offset -> {
            if (unacknowledged.remove(batch)) {
                acknowledgements++;
                producerIsNew = false;
                for (int i = 0; i < batch.values().size(); i++) {
                    batch.sends().get(i).acknowledged(offset + i);
                    sentMillis.put(offset + i, batch.sentMillis());
                    timestamps.put(offset + i, batch.values().get(i).timestamp());
                }
            }
        });
    }

    /** Whether a refusal stands because no replica knows any more what the producer has written. */
    private boolean cannotGoOn(NodeProcess process, ErrorCode error) {
        return error == ErrorCode.UNKNOWN_SERVER_ERROR
                || (error == ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER
                        && process.store
                                .log(id)
                                .flatMap(log -> log.state().lostProducers())
                                .filter(LostProducers::getAccepted)
                                .isPresent());
    }

    /** The outcome of its open batches stays unknown. None may be in the log twice. */
    private void replaceProducer() {
        world.note("the producer of {} is replaced", id);
        unacknowledged.clear();
        producersReplaced++;
        producerIsNew = true;
        nextSequence = 0;
    }

    /** One that a node could have issued, so that a leader holds the producer to starting at sequence 0. */
    private long producerId() {
        return ProducerIdLayout.of(0, RaftStandIn.CLUSTER_ID, 1, 0) + producersReplaced;
    }

    /** With one attempt, a refusal is definite. */
    private void produceOnce() {
        anyLeader().ifPresent(process -> {
            Value value = newValue();
            Send send = send(value.name(), value);
            append(
                    process,
                    build(new RecordBatchBuilder(), List.of(value)),
                    error -> send.refused(),
                    () -> {},
                    send::acknowledged);
        });
    }

    private void append(
            NodeProcess process,
            RecordBatch batch,
            Consumer<ErrorCode> refused,
            Runnable unknown,
            LongConsumer committed) {
        process.handlers.produce(topic, id.index(), batch, null, Apis.PRODUCE.maxVersion(), response -> {
            ErrorCode error = ErrorCode.of(response.errorCode());
            if (error == ErrorCode.NONE) {
                committed.accept(response.baseOffset());
            } else if (UNKNOWN_OUTCOMES.contains(error)) {
                unknown.run();
            } else if (error == ErrorCode.UNKNOWN_SERVER_ERROR) {
                assertThat(response.errorMessage()).contains("may have been written before");
                refused.accept(error);
            } else {
                assertThat(error)
                        .as("the error of a Produce: %s", response.errorMessage())
                        .isIn(RETRIABLE_REFUSALS);
                refused.accept(error);
            }
        });
    }

    private Send send(String producer, Value value) {
        Send send = history.send(producer, name, value.name());
        return value.key() == null ? send : value.tombstone() ? send.tombstone(value.key()) : send.keyed(value.key());
    }

    private void lookUpOffset() {
        if (world.chance(60)) {
            lookups.checkEnd();
        } else if (world.chance(30) || timestamps.isEmpty() || cleaning.compacts()) {
            lookups.checkStart();
        } else {
            Map.Entry<Long, Long> record = timestamps.ceilingEntry(world.random.nextLong(timestamps.lastKey() + 1));
            lookups.checkTimestamp(record.getKey(), record.getValue());
        }
    }

    /** It asks only for what will be granted, since every offset that it names excuses the loss of records below. */
    private void deleteRecords() {
        NodeProcess process = world.anyLeader(id).orElse(null);
        if (process == null || !process.replicas.leader(id).knowsEnd()) {
            return;
        }
        long highWatermark = process.replicas.leader(id).log().state().highWatermark();
        long offset = Math.max(0, highWatermark - world.random.nextInt(30));
        deletionAskedBelow = Math.max(deletionAskedBelow, offset);
        process.handlers.deleteRecords(topic.name(), new DeleteRecordsPartition(id.index(), offset), result -> {
            if (result.errorCode() == ErrorCode.NONE.code()) {
                assertThat(result.lowWatermark()).isGreaterThanOrEqualTo(offset);
                // Once stopped, the logs are being read for the verdict, perhaps from before this.
                if (!stopped) {
                    history.trimmed(name, result.lowWatermark());
                }
                world.invariants.onRecordsDeleted(id, result.lowWatermark());
            }
        });
    }

    /** A record may be deleted only by DeleteRecords, or once its retention has run out. */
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

    private Optional<NodeProcess> anyLeader() {
        Optional<NodeProcess> leader = world.nodeFor(id);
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
