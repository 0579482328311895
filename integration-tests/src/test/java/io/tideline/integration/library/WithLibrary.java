package io.tideline.integration.library;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tideline.client.Admin;
import io.tideline.client.Consumer;
import io.tideline.client.ConsumerBuilder;
import io.tideline.client.Deserializer;
import io.tideline.client.OutgoingRecord;
import io.tideline.client.Producer;
import io.tideline.client.ProducerBuilder;
import io.tideline.client.ReceivedRecord;
import io.tideline.client.Serializer;
import io.tideline.client.Tideline;
import io.tideline.client.TidelineBuilder;
import io.tideline.client.TopicPartition;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.process.Wait;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.Names;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tideline's own client on a cluster of either kind, and a topic of the test's own. */
abstract class WithLibrary {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(FastTimers.THREE_NODES);

    final String topic = Names.fresh("library");
    final String group = Names.fresh("readers");
    Cluster cluster;
    Tideline tideline;
    Admin admin;
    private final List<Tideline> clients = new ArrayList<>();

    @BeforeEach
    void connect(Cluster running) {
        cluster = running;
        tideline = connect(options -> options);
        admin = tideline.admin();
    }

    @AfterEach
    void disconnect() {
        clients.forEach(Tideline::close);
    }

    Tideline connect(UnaryOperator<TidelineBuilder> options) {
        Tideline client = options.apply(
                        Tideline.builder(cluster.bootstrapServers()).connectTimeout(Wait.LIMIT))
                .connect();
        clients.add(client);
        return client;
    }

    void createTopic(int partitions) {
        cluster.topics().create(Requests.topic(topic, partitions, 3));
    }

    TopicPartition partition(int index) {
        return new TopicPartition(topic, index);
    }

    ProducerBuilder<String, String> producer() {
        return tideline.producer(Serializer.string(), Serializer.string());
    }

    ConsumerBuilder<String, String> consumer() {
        return tideline.consumer(Deserializer.string(), Deserializer.string());
    }

    void write(int partition, String... values) {
        try (Producer<String, String> producer = producer().build()) {
            Stream.of(values)
                    .forEach(value -> producer.send(OutgoingRecord.<String, String>of(topic, null, value)
                            .withPartition(partition)));
            producer.flush();
        }
    }

    /** At least that many. */
    static <K, V> List<ReceivedRecord<K, V>> take(Consumer<K, V> consumer, int count) {
        List<ReceivedRecord<K, V>> records = new ArrayList<>();
        waitFor(count + " records").pollInterval(Duration.ofMillis(1)).until(() -> {
            records.addAll(consumer.poll(Duration.ofMillis(50)));
            return records.size() >= count;
        });
        return records;
    }

    static List<String> values(Consumer<String, String> consumer, int count) {
        return take(consumer, count).stream().map(ReceivedRecord::value).toList();
    }

    static void awaitAssignment(Consumer<String, String> consumer, TopicPartition... partitions) {
        waitFor("an assignment")
                .until(() -> consumer.poll(Duration.ofMillis(10)).isEmpty()
                        && consumer.assignment().equals(Set.of(partitions)));
    }

    static Throwable failureOf(CompletableFuture<?> result) {
        assertThat(result).failsWithin(Wait.LIMIT);
        return catchThrowableOfType(CompletionException.class, result::join).getCause();
    }
}
