package io.tideline.benchmarks.measure;

import io.tideline.harness.process.Wait;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Kafka's consumer at its defaults, in no group, from the start of every partition of a topic. */
final class Reader implements AutoCloseable {
    private final Consumer<byte[], byte[]> consumer;

    Reader(String bootstrapServers, String topic, int partitions) {
        consumer = new KafkaConsumer<>(
                Map.of(
                        ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG,
                        bootstrapServers,
                        ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                        "earliest"),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer());
        consumer.assign(IntStream.range(0, partitions)
                .mapToObj(index -> new TopicPartition(topic, index))
                .toList());
    }

    Iterable<ConsumerRecord<byte[], byte[]>> poll() {
        return consumer.poll(Duration.ofMillis(100));
    }

    /** Returns the rate of values in MB/s. */
    double read(int megabytes) {
        long start = System.nanoTime();
        long lastProgress = start;
        for (long bytes = 0; bytes < megabytes * 1_000_000L; ) {
            long before = bytes;
            for (ConsumerRecord<byte[], byte[]> record : poll()) {
                bytes += record.value().length;
            }
            lastProgress = bytes > before ? System.nanoTime() : lastProgress;
            if (Measure.secondsSince(lastProgress) > Wait.LIMIT.toSeconds()) {
                throw new IllegalStateException("The reader got no further than " + bytes + " bytes");
            }
        }
        return megabytes / Measure.secondsSince(start);
    }

    Map<TopicPartition, OffsetAndTimestamp> offsetsForTimes(Map<TopicPartition, Long> times) {
        return consumer.offsetsForTimes(times);
    }

    void rewind() {
        consumer.seekToBeginning(consumer.assignment());
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
