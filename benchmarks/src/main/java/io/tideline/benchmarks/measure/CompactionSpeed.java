package io.tideline.benchmarks.measure;

import static io.tideline.harness.process.Wait.waitFor;

import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.process.Wait;
import io.tideline.harness.wire.Requests;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** One node compacts a partition with far more keys than its cleaner's buffer holds. */
public final class CompactionSpeed implements ClusterMeasure {
    private static final Row TIME = Row.median("Compaction, s", 1, null);
    private static final Row MEMORY = Row.worst("Peak resident memory of the node, MB", 0, null);
    private static final Row WRONG = Row.count("Keys lost, stale or repeated after compaction", new RowTarget.Zero());

    private static final TopicPartition PARTITION = new TopicPartition("compaction", 0);
    private static final int BUFFER_BYTES = 64 << 20;
    private static final int SEGMENT_BYTES = 32 << 20;
    private static final int FILLER_BYTES = 512 << 10;
    private static final Duration LIMIT = Duration.ofMinutes(20);

    /** A prime above any count of keys, so that its multiples visit each key once. */
    private static final long STRIDE = 1_000_000_007;

    private final int keys;

    public CompactionSpeed(int keys) {
        this.keys = keys;
    }

    @Override
    public List<Row> rows() {
        return List.of(TIME, MEMORY, WRONG);
    }

    @Override
    public String method() {
        return String.format(
                Locale.ROOT,
                "Compaction: one node with one cleaner thread and `log.cleaner.dedupe.buffer.size=%d`, Tideline on its usual "
                        + "512 MB heap. Each of %,d keys is written twice, with 8-byte values, to one partition of 32 MiB segments. "
                        + "`min.compaction.lag.ms` makes them all due at one moment after the last write, and the time runs from then "
                        + "until a reader finds no older value. Every record is then read and compared. Memory is the process's peak "
                        + "from its start to the end of that reading.",
                BUFFER_BYTES,
                keys);
    }

    @Override
    public boolean appliesTo(Contender contender) {
        return contender != Contender.KAFKA_FSYNC;
    }

    @Override
    public ClusterSpec adjust(ClusterSpec spec) {
        return ClusterSpec.ofNodes(1)
                .with("log.cleaner.threads", 1)
                .with("log.cleaner.dedupe.buffer.size", BUFFER_BYTES);
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        // Time enough to write at a third of a million records a second.
        long lagMillis = 10_000 + 2L * keys / 333;
        CreatableTopic topic = Requests.topic(PARTITION.topic(), 1, 1);
        topic = Requests.withConfig(topic, "cleanup.policy", "compact");
        topic = Requests.withConfig(topic, "segment.bytes", Integer.toString(SEGMENT_BYTES));
        topic = Requests.withConfig(topic, "min.cleanable.dirty.ratio", "0");
        cluster.topics().create(Requests.withConfig(topic, "min.compaction.lag.ms", Long.toString(lagMillis)));

        long stampMillis = System.currentTimeMillis();
        long dueMillis = stampMillis + lagMillis;
        write(cluster, stampMillis);
        if (System.currentTimeMillis() > dueMillis) {
            throw new IllegalStateException(
                    "Writing took more than the " + lagMillis + " ms after which cleaning may begin");
        }

        Map<String, Object> config = Map.of(
                ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG,
                cluster.bootstrapServers(),
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                "earliest");
        try (Consumer<String, byte[]> consumer =
                new KafkaConsumer<>(config, new StringDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(List.of(PARTITION));
            // The older values fill the first half of the offsets, so the first record tells whether any is left.
            waitFor("the older values to go")
                    .atMost(LIMIT)
                    .pollInterval(Duration.ofMillis(250))
                    .failFast(cluster::requireNoCrash)
                    .until(() -> readFromStart(consumer).get(0).offset() >= keys);
            double seconds = (System.currentTimeMillis() - dueMillis) / 1e3;
            long wrong = countWrong(consumer);
            return List.of(
                    TIME.sample(seconds),
                    MEMORY.sample(cluster.node(1).process().peakResidentBytes() / 1e6),
                    WRONG.sample((double) wrong));
        }
    }

    private void write(Cluster cluster, long stampMillis) {
        Map<String, Object> config = Map.of(
                ProducerConfig.BOOTSTRAP_SERVERS_CONFIG,
                cluster.bootstrapServers(),
                ProducerConfig.BATCH_SIZE_CONFIG,
                128 * 1024);
        AtomicReference<Exception> firstFailure = new AtomicReference<>();
        Callback callback = (metadata, failure) -> {
            if (failure != null) {
                firstFailure.compareAndSet(null, failure);
            }
        };
        try (Producer<String, byte[]> producer =
                new KafkaProducer<>(config, new StringSerializer(), new ByteArraySerializer())) {
            for (long offset = 0; offset < 2L * keys && firstFailure.get() == null; offset++) {
                producer.send(
                        new ProducerRecord<>(PARTITION.topic(), 0, stampMillis, keyAt(offset), valueAt(offset)),
                        callback);
            }
            // Rolls the last of the keys out of the active segment, which is never compacted.
            for (int bytes = 0; bytes <= SEGMENT_BYTES; bytes += FILLER_BYTES) {
                producer.send(
                        new ProducerRecord<>(PARTITION.topic(), 0, stampMillis, "filler", new byte[FILLER_BYTES]),
                        callback);
            }
        }
        if (firstFailure.get() != null) {
            throw new IllegalStateException("A write failed", firstFailure.get());
        }
    }

    /** The newest values that are not at their offsets, and the records that are anything else. */
    private long countWrong(Consumer<String, byte[]> consumer) {
        long missing = keys;
        long others = 0;
        long previous = keys - 1L;
        for (List<ConsumerRecord<String, byte[]>> records = readFromStart(consumer); ; records = readOn(consumer)) {
            for (ConsumerRecord<String, byte[]> record : records) {
                long offset = record.offset();
                if (offset >= 2L * keys) {
                    return missing + others;
                }
                if (offset > previous
                        && keyAt(offset).equals(record.key())
                        && Arrays.equals(valueAt(offset), record.value())) {
                    missing--;
                    previous = offset;
                } else {
                    others++;
                }
            }
        }
    }

    /** The second values come in another order than the first. */
    private String keyAt(long offset) {
        return "key-" + (offset < keys ? offset : (offset - keys) * STRIDE % keys);
    }

    private static byte[] valueAt(long offset) {
        return ByteBuffer.allocate(Long.BYTES).putLong(offset).array();
    }

    private static List<ConsumerRecord<String, byte[]>> readFromStart(Consumer<String, byte[]> consumer) {
        consumer.seek(PARTITION, 0);
        return readOn(consumer);
    }

    /** A poll also returns when it has passed only batches that compaction has emptied. */
    private static List<ConsumerRecord<String, byte[]>> readOn(Consumer<String, byte[]> consumer) {
        long deadlineNanos = System.nanoTime() + Wait.LIMIT.toNanos();
        while (System.nanoTime() - deadlineNanos < 0) {
            List<ConsumerRecord<String, byte[]>> records =
                    consumer.poll(Duration.ofSeconds(1)).records(PARTITION);
            if (!records.isEmpty()) {
                return records;
            }
        }
        throw new IllegalStateException("Found no record from offset " + consumer.position(PARTITION));
    }
}
