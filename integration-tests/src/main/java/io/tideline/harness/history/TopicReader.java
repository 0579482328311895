package io.tideline.harness.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.harness.process.Wait;
import io.tideline.history.Entry;
import io.tideline.history.Partition;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/** Reads a topic from its start to its present end with Kafka's consumer. */
public final class TopicReader {
    private TopicReader() {}

    /** The records of a topic that a {@link RecordingWriter} wrote. */
    public static List<Entry<Numbered>> entries(String bootstrapServers, String topic) {
        // An offset out of range is a finding, not something to skip past.
        return read(bootstrapServers, topic, "none", TopicReader::toEntry);
    }

    /** The same for a topic whose start may overtake the reader. */
    public static List<Entry<Numbered>> remainingEntries(String bootstrapServers, String topic) {
        return read(bootstrapServers, topic, "earliest", TopicReader::toEntry);
    }

    /** The values as text, in order within each partition. */
    public static List<String> lines(String bootstrapServers, String topic) {
        return read(bootstrapServers, topic, "none", record -> new String(record.value(), UTF_8));
    }

    static Entry<Numbered> toEntry(ConsumerRecord<byte[], byte[]> record) {
        long key = toLong(record.key());
        Header header = record.headers().lastHeader(Numbered.SEQUENCE_HEADER);
        long sequence = header == null ? key : toLong(header.value());
        return new Entry<>(
                new Partition(record.topic(), record.partition()),
                record.offset(),
                Numbered.of(sequence, key, record.value()));
    }

    private static long toLong(byte @Nullable [] bytes) {
        return bytes != null && bytes.length == Long.BYTES
                ? ByteBuffer.wrap(bytes).getLong()
                : -1;
    }

    private static <T> List<T> read(
            String bootstrapServers,
            String topic,
            String offsetReset,
            Function<ConsumerRecord<byte[], byte[]>, T> convert) {
        Map<String, Object> config = Map.of(
                ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG,
                bootstrapServers,
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                offsetReset,
                ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG,
                false);
        Consumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        try {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                    .map(partition -> new TopicPartition(topic, partition.partition()))
                    .toList();
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);

            List<T> read = new ArrayList<>();
            long deadline = System.nanoTime() + Wait.LIMIT.toNanos();
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                if (System.nanoTime() - deadline > 0) {
                    throw new IllegalStateException("Read " + read.size() + " records but did not reach " + ends);
                }
                consumer.poll(Duration.ofMillis(100)).forEach(record -> read.add(convert.apply(record)));
            }
            return read;
        } finally {
            // Otherwise it would sit out its last long poll.
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }
}
