package io.tideline.harness.history;

import static io.tideline.harness.process.Wait.waitFor;

import io.tideline.client.Assignor;
import io.tideline.client.Consumer;
import io.tideline.client.Deserializer;
import io.tideline.client.OutgoingRecord;
import io.tideline.client.Producer;
import io.tideline.client.ProducerBuilder;
import io.tideline.client.RebalanceListener;
import io.tideline.client.SendException;
import io.tideline.client.Serializer;
import io.tideline.client.Tideline;
import io.tideline.client.TopicPartition;
import io.tideline.harness.process.Wait;
import io.tideline.history.Entry;
import io.tideline.history.History;
import io.tideline.history.Partition;
import io.tideline.history.Send;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Tideline's own producer, and two of its consumers in a group with automatic commits, on threads of their own. Records
 * may time out, and what each failure claims is recorded as a fact to be checked.
 */
public final class RecordingLibrary implements AutoCloseable {
    /** Shorter than the longer outages, so that runs see both kinds of failure. */
    private static final Duration DELIVERY_TIMEOUT = Duration.ofSeconds(4);

    private static final Duration PACE = Duration.ofMillis(20);

    private final String bootstrapServers;
    private final String topic;
    private final int partitions;
    private final Tideline tideline;
    private final Producer<byte[], byte[]> producer;
    private final History<Numbered> history = new History<>();
    private final Set<Long> acknowledged = ConcurrentHashMap.newKeySet();
    private final Set<Long> read = ConcurrentHashMap.newKeySet();
    private final Map<SendException.Outcome, Long> failures = new ConcurrentHashMap<>();
    private final Map<Integer, Long> lastAcknowledged = new ConcurrentHashMap<>();
    private final AtomicLong sent = new AtomicLong();
    private final BackgroundLoop writer;
    private final List<BackgroundLoop> readers;

    public RecordingLibrary(String bootstrapServers, String topic, int partitions) {
        this(
                bootstrapServers,
                topic,
                partitions,
                options -> options.deliveryTimeout(DELIVERY_TIMEOUT),
                List.of("library-first", "library-second"));
    }

    private RecordingLibrary(
            String bootstrapServers,
            String topic,
            int partitions,
            UnaryOperator<ProducerBuilder<byte[], byte[]>> options,
            List<String> members) {
        this.bootstrapServers = bootstrapServers;
        this.topic = topic;
        this.partitions = partitions;
        tideline = Tideline.builder(bootstrapServers).connectTimeout(Wait.LIMIT).connect();
        producer = options.apply(tideline.producer(Serializer.bytes(), Serializer.bytes()))
                .build();
        writer = new BackgroundLoop(
                "library-writer", PACE, () -> IntStream.range(0, partitions).forEach(this::send));
        readers = members.stream().map(this::startReader).toList();
    }

    /** At its defaults, with no consumers. */
    public static RecordingLibrary producerAlone(String bootstrapServers, String topic, int partitions) {
        return new RecordingLibrary(bootstrapServers, topic, partitions, options -> options, List.of());
    }

    public Duration longestPause(long sinceNanos) {
        return history.longestPause(sinceNanos);
    }

    /** Waits until every partition has acknowledged a new record, and the group has read all that came before. */
    public void awaitProgress() {
        long mark = sent.get();
        await(
                "to have a new record acknowledged on every partition",
                () -> IntStream.range(0, partitions)
                        .allMatch(partition -> lastAcknowledged.getOrDefault(partition, -1L) >= mark));
        Set<Long> due = Set.copyOf(acknowledged);
        await("to read every record that was acknowledged", () -> readers.isEmpty() || read.containsAll(due));
    }

    /** Stops, and throws if the history has an anomaly. Returns what happened, in figures. */
    public String finish() {
        awaitProgress();
        close();
        history.check(TopicReader.entries(bootstrapServers, topic)).assertIntact();
        return "%d records acknowledged to our own client, %d certainly not written, %d of unknown fate"
                .formatted(
                        acknowledged.size(),
                        failures.getOrDefault(SendException.Outcome.NOT_WRITTEN, 0L),
                        failures.getOrDefault(SendException.Outcome.UNKNOWN, 0L));
    }

    /** Throws if a client has failed. */
    @Override
    public void close() {
        try (tideline) {
            readers.forEach(BackgroundLoop::stop);
            writer.close();
            readers.forEach(BackgroundLoop::close);
            closeProducer();
        }
    }

    private void closeProducer() {
        try {
            producer.close();
        } catch (SendException recorded) {
            // Records may fail, and the history checks what each failure claims.
        }
    }

    private void await(String what, Callable<Boolean> condition) {
        waitFor("our own client " + what)
                .failFast(() ->
                        Stream.concat(readers.stream(), Stream.of(writer)).forEach(BackgroundLoop::requireNoFailure))
                .until(condition);
    }

    private void send(int partition) {
        long sequence = sent.getAndIncrement();
        byte[] key = ByteBuffer.allocate(Long.BYTES).putLong(sequence).array();
        Send send =
                history.send("library-writer", new Partition(topic, partition), Numbered.of(sequence, sequence, key));
        producer.send(OutgoingRecord.of(topic, key, key).withPartition(partition))
                .whenComplete((receipt, failure) -> {
                    if (failure instanceof SendException unacknowledged) {
                        failures.merge(unacknowledged.outcome(), 1L, Long::sum);
                        if (unacknowledged.outcome() == SendException.Outcome.NOT_WRITTEN) {
                            send.refused();
                        }
                    } else {
                        send.acknowledged(receipt.offset());
                        acknowledged.add(sequence);
                        lastAcknowledged.put(partition, sequence);
                    }
                });
    }

    private BackgroundLoop startReader(String name) {
        Consumer<byte[], byte[]> consumer = tideline.consumer(Deserializer.bytes(), Deserializer.bytes())
                .group(topic)
                .assignor(Assignor.COOPERATIVE_STICKY)
                .autoCommit(Duration.ofMillis(200))
                .sessionTimeout(Duration.ofSeconds(6))
                .onRebalance(new RebalanceListener() {
                    @Override
                    public void onAssigned(Set<TopicPartition> assigned) {
                        assigned.forEach(partition -> history.seek(name, new Partition(topic, partition.partition())));
                    }
                })
                .build();
        consumer.subscribe(topic);
        return new BackgroundLoop(
                name,
                Duration.ZERO,
                () -> consumer.poll(Duration.ofMillis(100)).forEach(record -> {
                    long sequence = ByteBuffer.wrap(Objects.requireNonNull(record.key()))
                            .getLong();
                    history.read(
                            name,
                            new Entry<>(
                                    new Partition(topic, record.partition()),
                                    record.offset(),
                                    Numbered.of(sequence, sequence, record.value())));
                    read.add(sequence);
                }));
    }
}
