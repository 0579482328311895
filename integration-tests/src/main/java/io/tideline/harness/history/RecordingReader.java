package io.tideline.harness.history;

import static io.tideline.harness.process.Wait.waitFor;

import io.tideline.history.History;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Follows a topic with Kafka's consumer on a thread of its own, and records all that it is given. */
public final class RecordingReader implements AutoCloseable {
    private final CompletableFuture<Void> reading;
    private final AtomicLong records = new AtomicLong();
    private volatile boolean closed;

    /** A truncation or an offset out of range is a finding, not something to skip past. */
    public RecordingReader(String bootstrapServers, String topic, int partitions, History<Numbered> history) {
        this(bootstrapServers, topic, partitions, history, "none");
    }

    /** With an {@code auto.offset.reset}, for a topic whose start may overtake the reader. */
    public RecordingReader(
            String bootstrapServers, String topic, int partitions, History<Numbered> history, String offsetReset) {
        Map<String, Object> config = Map.of(
                ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG,
                bootstrapServers,
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                offsetReset,
                ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG,
                false,
                ConsumerConfig.REQUEST_TIMEOUT_MS_CONFIG,
                2000);
        List<TopicPartition> all = IntStream.range(0, partitions)
                .mapToObj(index -> new TopicPartition(topic, index))
                .toList();
        reading = CompletableFuture.runAsync(
                () -> {
                    try (KafkaConsumer<byte[], byte[]> consumer =
                            new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
                        consumer.assign(all);
                        all.forEach(partition -> consumer.seek(partition, 0));
                        while (!closed) {
                            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
                                history.read("reader", TopicReader.toEntry(record));
                                records.incrementAndGet();
                            }
                        }
                    }
                },
                task -> new Thread(task, "recording-reader").start());
    }

    /** Waits until so many records have been read in all. */
    public void await(long count) {
        waitFor("the consumer to read " + count + " records").until(() -> reading.isDone() || records.get() >= count);
    }

    /** Throws if the consumer has failed. */
    @Override
    public void close() {
        closed = true;
        reading.join();
    }
}
