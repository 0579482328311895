package io.tideline.benchmarks.measure;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.history.RecordingWriter;
import io.tideline.harness.process.Wait;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Kafka's producer with {@code linger.ms=0} and its consumer, timing each record from one to the other. */
final class Relay implements AutoCloseable {
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    /** In milliseconds. */
    record Delays(double median, double p99, double worst) {}

    private final Producer<byte[], byte[]> producer;
    private final Reader reader;
    private final String topic;
    private final int activePartitions;

    /** The consumer has all the topic's partitions, and records go to the first {@code activePartitions}. */
    Relay(Cluster cluster, String topic, int partitions, int activePartitions) {
        this.producer = new KafkaProducer<>(
                Map.of(
                        ProducerConfig.BOOTSTRAP_SERVERS_CONFIG,
                        cluster.bootstrapServers(),
                        ProducerConfig.LINGER_MS_CONFIG,
                        0),
                new ByteArraySerializer(),
                new ByteArraySerializer());
        this.reader = new Reader(cluster.bootstrapServers(), topic, partitions);
        this.topic = topic;
        this.activePartitions = activePartitions;
    }

    Delays run(int perSecond, int seconds) {
        return run(perSecond, sent -> sent >= (long) perSecond * seconds);
    }

    /** A delay counts from when the record was due, so that a stall also counts against those it kept from being sent. */
    Delays run(int perSecond, LongPredicate isEnough) {
        CompletableFuture<Long> sending =
                CompletableFuture.supplyAsync(() -> send(perSecond, isEnough), Measure.newThreads("relay"));
        LongStream.Builder delays = LongStream.builder();
        long lastProgress = System.nanoTime();
        for (long received = 0; received < sending.getNow(Long.MAX_VALUE); ) {
            for (ConsumerRecord<byte[], byte[]> record : reader.poll()) {
                lastProgress = System.nanoTime();
                delays.add(lastProgress - ByteBuffer.wrap(record.value()).getLong());
                received++;
            }
            if (Measure.secondsSince(lastProgress) > Wait.LIMIT.toSeconds()) {
                throw new IllegalStateException("The consumer got no further than " + received + " records");
            }
        }
        long[] sorted = delays.build().sorted().toArray();
        return new Delays(
                sorted[sorted.length / 2] / 1e6,
                sorted[(int) (sorted.length * 0.99)] / 1e6,
                sorted[sorted.length - 1] / 1e6);
    }

    @Override
    public void close() {
        try (reader) {
            producer.close();
        }
    }

    private long send(int perSecond, LongPredicate isEnough) {
        SplittableRandom random = new SplittableRandom(1);
        long start = System.nanoTime();
        long sent = 0;
        for (; !isEnough.test(sent); sent++) {
            long due = start + sent * NANOS_PER_SECOND / perSecond;
            byte[] value = new byte[RecordingWriter.RECORD_BYTES];
            random.nextBytes(value);
            ByteBuffer.wrap(value).putLong(due);
            while (due - System.nanoTime() > 0) {
                LockSupport.parkNanos(due - System.nanoTime());
            }
            producer.send(new ProducerRecord<>(topic, (int) (sent % activePartitions), null, value));
        }
        return sent;
    }
}
