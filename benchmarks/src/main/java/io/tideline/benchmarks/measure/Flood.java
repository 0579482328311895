package io.tideline.benchmarks.measure;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.history.RecordingWriter;
import io.tideline.protocol.record.RecordBatch;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongFunction;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Kafka's producer, writing random values to each partition in turn as fast as a cluster takes them. */
final class Flood implements AutoCloseable {
    static final int BATCH_BYTES = 128 * 1024;
    private static final int RECORD_BYTES = RecordingWriter.RECORD_BYTES;

    /** With its lengths, attributes, and deltas of offset and time, which take 9 to 11 bytes. */
    private static final int STORED_RECORD_BYTES = RECORD_BYTES + 10;

    /** More than a batch holds in each partition, so that no batch repeats a value. */
    private static final byte[][] VALUES = new byte[4099][RECORD_BYTES];

    static {
        SplittableRandom random = new SplittableRandom(1);
        Arrays.stream(VALUES).forEach(random::nextBytes);
    }

    private final Producer<byte[], byte[]> producer;
    private final String topic;
    private final int partitions;
    private final int recordsPerTurn;
    private long sent;

    Flood(Cluster cluster, String topic, int partitions) {
        this(Map.of(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, cluster.bootstrapServers()), topic, partitions);
    }

    Flood(Map<String, Object> settings, String topic, int partitions) {
        this(settings, topic, partitions, 1);
    }

    private Flood(Map<String, Object> settings, String topic, int partitions, int recordsPerTurn) {
        Map<String, Object> config =
                new HashMap<>(Map.of(ProducerConfig.ACKS_CONFIG, "all", ProducerConfig.BATCH_SIZE_CONFIG, BATCH_BYTES));
        config.putAll(settings);
        this.producer = new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
        this.topic = topic;
        this.partitions = partitions;
        this.recordsPerTurn = recordsPerTurn;
    }

    /** Fills a batch before it goes on to the next partition, so that batches are as large with any number of them. */
    static Flood inFullBatches(Cluster cluster, String topic, int partitions, int batchBytes) {
        return new Flood(
                Map.of(
                        ProducerConfig.BOOTSTRAP_SERVERS_CONFIG,
                        cluster.bootstrapServers(),
                        ProducerConfig.BATCH_SIZE_CONFIG,
                        batchBytes),
                topic,
                partitions,
                (batchBytes - RecordBatch.HEADER_BYTES) / STORED_RECORD_BYTES);
    }

    /** What one replica stores of so many megabytes of values, less the batches' headers. */
    static double storedBytes(int megabytes) {
        return megabytes * 1e6 / RECORD_BYTES * STORED_RECORD_BYTES;
    }

    /** Returns the rate in MB/s, once every record has been acknowledged. */
    double write(int megabytes) {
        return write(megabytes, record -> null);
    }

    double write(int megabytes, LongFunction<byte @Nullable []> keys) {
        long start = System.nanoTime();
        writeRecords(megabytes * 1_000_000L / RECORD_BYTES, keys);
        return megabytes / Measure.secondsSince(start);
    }

    /** Sends each partition a batch of one record, and waits for them all. */
    void writeRound() {
        writeRecords(partitions, record -> null);
    }

    /** The mean of about the last minute, by the producer's own metric. */
    double batchBytes() {
        return producer.metrics().entrySet().stream()
                .filter(metric -> metric.getKey().name().equals("batch-size-avg"))
                .mapToDouble(metric -> (Double) metric.getValue().metricValue())
                .findFirst()
                .orElseThrow();
    }

    private void writeRecords(long count, LongFunction<byte @Nullable []> keys) {
        AtomicReference<Exception> firstFailure = new AtomicReference<>();
        Callback callback = (metadata, failure) -> {
            if (failure != null) {
                firstFailure.compareAndSet(null, failure);
            }
        };
        for (long end = sent + count; sent < end && firstFailure.get() == null; sent++) {
            producer.send(
                    new ProducerRecord<>(
                            topic,
                            (int) (sent / recordsPerTurn % partitions),
                            keys.apply(sent),
                            VALUES[(int) (sent % VALUES.length)]),
                    callback);
        }
        producer.flush();
        if (firstFailure.get() != null) {
            throw new IllegalStateException("A write failed", firstFailure.get());
        }
    }

    @Override
    public void close() {
        producer.close();
    }
}
