package io.tideline.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tideline.history.Entry;
import io.tideline.history.History;
import io.tideline.history.Partition;
import io.tideline.history.Send;
import io.tideline.history.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.awaitility.core.ThrowingRunnable;

/** Kafka's producer and consumer on one topic, with all that they see in a history. */
final class Workload implements AutoCloseable {
    static final String TOPIC = "orders";
    static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final TestCluster cluster;
    private final int partitions;
    private final History<String> history = new History<>();
    private final KafkaProducer<String, String> producer;
    private int sent;

    Workload(TestCluster cluster, int partitions) {
        this(cluster, partitions, Map.of());
    }

    /** Creates the topic. */
    Workload(TestCluster cluster, int partitions, Map<String, Object> producerSettings) {
        this.cluster = cluster;
        this.partitions = partitions;
        cluster.createTopic(TOPIC, partitions);
        Map<String, Object> settings = cluster.clientProperties();
        settings.putAll(Map.of(
                "request.timeout.ms", 1000,
                "retry.backoff.max.ms", 200,
                "reconnect.backoff.max.ms", 200,
                "linger.ms", 0));
        settings.putAll(producerSettings);
        producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    static void eventually(ThrowingRunnable assertion) {
        await().atMost(TIMEOUT)
                .pollInterval(Duration.ofMillis(20))
                .dontCatchUncaughtExceptions()
                .untilAsserted(assertion);
    }

    CompletableFuture<Long> send(int partition) {
        return send(partition, "");
    }

    CompletableFuture<Long> send(int partition, String padding) {
        String value = "order " + sent++ + padding;
        Send send = history.send("producer", new Partition(TOPIC, partition), value);
        CompletableFuture<Long> offset = new CompletableFuture<>();
        producer.send(new ProducerRecord<>(TOPIC, partition, null, value), (written, failure) -> {
            if (failure == null) {
                send.acknowledged(written.offset());
                offset.complete(written.offset());
            } else {
                offset.completeExceptionally(failure);
            }
        });
        return offset;
    }

    /** Writes a record to each partition, and waits for the acknowledgements. */
    void write() {
        IntStream.range(0, partitions)
                .mapToObj(this::send)
                .toList()
                .forEach(offset -> assertThat(offset).succeedsWithin(TIMEOUT));
    }

    /** A partition's values, as Kafka's consumer reads them up to the end. */
    List<String> consume(int index) {
        TopicPartition partition = new TopicPartition(TOPIC, index);
        List<String> values = new ArrayList<>();
        Map<String, Object> settings = cluster.clientProperties();
        settings.put("fetch.max.wait.ms", 10);
        try (KafkaConsumer<String, String> consumer =
                new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(List.of(partition));
            consumer.seek(partition, 0);
            history.seek("consumer", new Partition(TOPIC, index));
            long end = consumer.endOffsets(List.of(partition)).get(partition);
            eventually(() -> {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> {
                    history.read("consumer", new Entry<>(new Partition(TOPIC, index), record.offset(), record.value()));
                    values.add(record.value());
                });
                assertThat(consumer.position(partition)).isGreaterThanOrEqualTo(end);
            });
        }
        return values;
    }

    double retries() {
        return producer.metrics().entrySet().stream()
                .filter(metric -> metric.getKey().name().equals("record-retry-total")
                        && metric.getKey().group().equals("producer-metrics"))
                .mapToDouble(metric -> (Double) metric.getValue().metricValue())
                .sum();
    }

    /** The partition that a node leads, of a topic that has one for each node. */
    int ledBy(int node) {
        return IntStream.range(0, partitions)
                .filter(partition -> cluster.leaderOf(TOPIC, partition) == node)
                .findFirst()
                .orElseThrow();
    }

    Verdict verdict() {
        return history.check(cluster.contents(TOPIC));
    }

    void healAndCheck() {
        cluster.heal();
        cluster.awaitFullIsr(TOPIC);
        write();
        verdict().assertIntact();
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }
}
