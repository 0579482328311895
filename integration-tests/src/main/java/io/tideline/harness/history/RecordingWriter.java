package io.tideline.harness.history;

import static io.tideline.harness.process.Wait.waitFor;

import io.tideline.harness.process.Wait;
import java.time.Duration;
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
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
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
    private final ScheduledExecutorService pacer = Executors.newSingleThreadScheduledExecutor();
    private final AtomicLong sent = new AtomicLong();
    private final AtomicLongArray lastAcknowledgedSequence;
    private final Queue<Acknowledgement> acknowledgements = new ConcurrentLinkedQueue<>();
    private final Queue<Exception> failures = new ConcurrentLinkedQueue<>();

    public RecordingWriter(String bootstrapServers, String topic) {
        this.bootstrapServers = bootstrapServers;
        this.topic = topic;
        this.producer = new KafkaProducer<>(
                Map.of(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers),
                new LongSerializer(),
                new ByteArraySerializer());
        try {
            this.partitions = producer.partitionsFor(topic).size();
        } catch (RuntimeException e) {
            producer.close(Duration.ZERO);
            throw e;
        }
        this.lastAcknowledgedSequence = new AtomicLongArray(partitions);
        IntStream.range(0, partitions).forEach(partition -> lastAcknowledgedSequence.set(partition, -1));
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

    /** Stops writing, and waits until all that was sent is acknowledged. */
    public void finish() {
        pacer.shutdown();
        waitFor("the last send to " + topic).until(pacer::isTerminated);
        producer.close(Wait.LIMIT);
        requireNoFailure();
    }

    /** The acknowledgements so far, in order of arrival. */
    public List<Acknowledgement> acknowledgements() {
        return List.copyOf(acknowledgements);
    }

    /** Reads the whole topic with a new consumer, and compares it with what had been acknowledged beforehand. */
    public Verdict readBack() {
        List<Entry> acknowledged =
                acknowledgements.stream().map(Acknowledgement::entry).toList();
        List<Entry> read = TopicReader.entries(bootstrapServers, topic);
        return Verdict.of(sent.get(), acknowledged, read);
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

    private void sendNext() {
        long sequence = sent.getAndIncrement();
        int partition = (int) (sequence % partitions);
        byte[] value = new byte[RECORD_BYTES];
        new SplittableRandom(sequence).nextBytes(value);
        long checksum = Entry.checksumOf(value);
        try {
            producer.send(new ProducerRecord<>(topic, partition, sequence, value), (metadata, failure) -> {
                if (failure != null) {
                    failures.add(failure);
                    return;
                }
                Entry entry = new Entry(partition, metadata.offset(), sequence, checksum);
                acknowledgements.add(new Acknowledgement(entry, System.nanoTime()));
                lastAcknowledgedSequence.set(partition, sequence);
            });
        } catch (RuntimeException e) {
            // The pacer would drop it without a word.
            failures.add(e);
            throw e;
        }
    }

    private void requireNoFailure() {
        Exception first = failures.peek();
        if (first != null) {
            throw new IllegalStateException(failures.size() + " writes to " + topic + " failed", first);
        }
    }
}
