package io.tideline.harness.history;

import static io.tideline.harness.process.Wait.waitFor;

import io.tideline.harness.process.Wait;
import io.tideline.history.History;
import io.tideline.history.Partition;
import io.tideline.history.Send;
import io.tideline.history.Verdict;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.LongSerializer;

/**
 * Writes numbered records to a topic's partitions in turn, and records each acknowledgement.
 *
 * <p>It is Kafka's producer at its defaults: idempotent, {@code acks=all}, retrying for two minutes. Use either
 * {@link #write} or {@link #writeSteadily}, since two senders would not send in the order of their numbers.
 */
public final class RecordingWriter implements AutoCloseable {
    public static final int RECORD_BYTES = 1000;

    private final String bootstrapServers;
    private final String topic;
    private final Producer<Long, byte[]> producer;
    private final int partitions;
    private final boolean isKeyed;
    private final ScheduledExecutorService pacer = Executors.newSingleThreadScheduledExecutor();
    private final AtomicLong sent = new AtomicLong();
    private final AtomicLongArray lastAcknowledgedSequence;
    private final History<Numbered> history = new History<>();
    private final Queue<Exception> failures = new ConcurrentLinkedQueue<>();
    private final Queue<RecordMetadata> acknowledgements = new ConcurrentLinkedQueue<>();

    public RecordingWriter(String bootstrapServers, String topic) {
        this(bootstrapServers, topic, Map.of());
    }

    /** With some of the producer's settings changed. */
    public RecordingWriter(String bootstrapServers, String topic, Map<String, Object> settings) {
        this(bootstrapServers, topic, settings, false);
    }

    private RecordingWriter(String bootstrapServers, String topic, Map<String, Object> settings, boolean isKeyed) {
        Map<String, Object> config = new HashMap<>(settings);
        config.put(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers);
        this.bootstrapServers = bootstrapServers;
        this.topic = topic;
        this.isKeyed = isKeyed;
        this.producer = new KafkaProducer<>(config, new LongSerializer(), new ByteArraySerializer());
        try {
            this.partitions = producer.partitionsFor(topic).size();
        } catch (RuntimeException e) {
            producer.close(Duration.ZERO);
            throw e;
        }
        this.lastAcknowledgedSequence = new AtomicLongArray(partitions);
        IntStream.range(0, partitions).forEach(partition -> lastAcknowledgedSequence.set(partition, -1));
    }

    /** For a compacted topic: each record is an {@link Update}. */
    public static RecordingWriter ofUpdates(String bootstrapServers, String topic, Map<String, Object> settings) {
        return new RecordingWriter(bootstrapServers, topic, settings, true);
    }

    /** Writes so many records as fast as they are taken, and returns once all are acknowledged. */
    public void write(int records) {
        for (int i = 0; i < records; i++) {
            sendNext();
        }
        producer.flush();
        requireNoFailure();
    }

    /** Writes in the background until {@link #finish()} or {@link #close()}. */
    public void writeSteadily(int recordsPerSecond) {
        pacer.scheduleAtFixedRate(this::sendNext, 0, 1_000_000_000L / recordsPerSecond, TimeUnit.NANOSECONDS);
    }

    /** Waits until so many more records have been sent, and every partition has acknowledged one sent after those. */
    public void awaitProgress(int records) {
        long mark = sent.get() + records;
        waitFor("every partition of " + topic + " to acknowledge a new record")
                .failFast(this::requireNoFailure)
                .until(() -> IntStream.range(0, partitions).allMatch(p -> lastAcknowledgedSequence.get(p) >= mark));
    }

    /** Waits until so many more records have been sent, whatever becomes of them. */
    public void awaitSent(int records) {
        long mark = sent.get() + records;
        waitFor("more records to be sent to " + topic).until(() -> sent.get() >= mark);
    }

    public long sent() {
        return sent.get();
    }

    /** The offsets and timestamps so far. */
    public List<RecordMetadata> acknowledgements() {
        return List.copyOf(acknowledgements);
    }

    /** Holds back steady writing, and takes a look once all that was sent is acknowledged. */
    public synchronized <T> T whilePaused(Supplier<T> look) {
        producer.flush();
        requireNoFailure();
        return look.get();
    }

    /** Stops writing, and waits until all that was sent is acknowledged. */
    public void finish() {
        pacer.shutdown();
        waitFor("the last send to " + topic).until(pacer::isTerminated);
        producer.close(Wait.LIMIT);
        requireNoFailure();
    }

    public History<Numbered> history() {
        return history;
    }

    /** Reads the whole topic with a new consumer, and checks the history against it. Not while writing. */
    public Verdict readBack() {
        return history.check(TopicReader.entries(bootstrapServers, topic));
    }

    /** Stops at once, so that nothing in flight is sent again. The history stays available. */
    public void abandon() {
        pacer.shutdownNow();
        producer.close(Duration.ZERO);
    }

    @Override
    public void close() {
        abandon();
    }

    private synchronized void sendNext() {
        long sequence = sent.getAndIncrement();
        int partition = (int) (sequence % partitions);
        Update update = isKeyed ? Update.of(sequence) : new Update(sequence, false);
        byte[] value = update.isTombstone() ? null : valueOf(sequence);
        ProducerRecord<Long, byte[]> record = new ProducerRecord<>(topic, partition, update.key(), value);
        Send send = history.send("writer", new Partition(topic, partition), Numbered.of(sequence, update.key(), value));
        if (isKeyed) {
            record.headers()
                    .add(
                            Numbered.SEQUENCE_HEADER,
                            ByteBuffer.allocate(Long.BYTES).putLong(sequence).array());
            if (update.isTombstone()) {
                send.tombstone(update.key());
            } else {
                send.keyed(update.key());
            }
        }
        try {
            producer.send(record, (metadata, failure) -> {
                if (failure != null) {
                    failures.add(failure);
                    return;
                }
                send.acknowledged(metadata.offset());
                acknowledgements.add(metadata);
                lastAcknowledgedSequence.set(partition, sequence);
            });
        } catch (RuntimeException e) {
            // The pacer would drop it without a word.
            failures.add(e);
            throw e;
        }
    }

    private static byte[] valueOf(long sequence) {
        byte[] value = new byte[RECORD_BYTES];
        new SplittableRandom(sequence).nextBytes(value);
        return value;
    }

    private void requireNoFailure() {
        Exception first = failures.peek();
        if (first != null) {
            throw new IllegalStateException(failures.size() + " writes to " + topic + " failed", first);
        }
    }
}
