package io.tideline.integration.faults.group;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.history.BackgroundLoop;
import io.tideline.harness.process.Wait;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.TextRecords;
import io.tideline.integration.fixture.TidelineOnly;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@TidelineOnly("Kafka passes too, but takes a session timeout to miss a node")
class StreamsIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(FastTimers.THREE_NODES);

    private static final String STORE = "counts";

    private final String application = Names.fresh("word-count");
    private final String lines = Names.fresh("lines");
    private final String changelog = application + "-" + STORE + "-changelog";
    private final Map<String, Long> counts = new ConcurrentHashMap<>();

    @Test
    void jobWithNoLocalStateRestoresFromItsChangelogAfterANodeIsKilled(Cluster cluster, @TempDir Path state) {
        cluster.topics().create(Requests.topic(lines, 2, 3));
        write(cluster, "ebb and flow", "flow and flow");
        countUntil(Map.of("ebb", 1L, "and", 2L, "flow", 3L), cluster, state.resolve("first"));

        cluster.topics().awaitFullIsr(changelog);
        cluster.topics().leader(changelog, 0).kill();
        cluster.awaitMembership();
        counts.clear();
        write(cluster, "ebb and tide", "flow");

        countUntil(Map.of("ebb", 2L, "and", 3L, "flow", 4L, "tide", 1L), cluster, state.resolve("second"));
    }

    @Test
    void exactlyOnceJobCountsExactlyWhileEachNodeIsKilled(Cluster cluster, @TempDir Path state) {
        String totals = Names.fresh("totals");
        Stream.of(lines, totals).forEach(topic -> cluster.topics().create(Requests.topic(topic, 2, 3)));
        StreamsBuilder builder = new StreamsBuilder();
        count(builder.stream(lines, Consumed.with(Serdes.String(), Serdes.String())))
                .mapValues(count -> count.toString())
                .to(totals, Produced.with(Serdes.String(), Serdes.String()));
        Map<String, Object> config = new HashMap<>(config(cluster, state).originals());
        config.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
        // So that every count is put out.
        config.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0);
        AtomicInteger written = new AtomicInteger();

        KafkaStreams job = new KafkaStreams(builder.build(), new StreamsConfig(config));
        try (Producer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", cluster.bootstrapServers()),
                new StringSerializer(),
                new StringSerializer())) {
            job.start();
            try (BackgroundLoop writer = new BackgroundLoop(
                    "writer",
                    Duration.ofMillis(10),
                    () -> assertThat(producer.send(
                                    new ProducerRecord<>(lines, written.getAndIncrement() % 2, null, "tide")))
                            .succeedsWithin(Wait.LIMIT))) {
                for (ClusterNode node : cluster.nodes()) {
                    int before = written.get();
                    waitFor("the job to get on")
                            .failFast(writer::requireNoFailure)
                            .until(() -> TextRecords.committed(cluster, totals).size() > before);
                    Stream.of(
                                    lines,
                                    totals,
                                    changelog,
                                    application + "-" + STORE + "-repartition",
                                    "__transaction_state",
                                    "__consumer_offsets")
                            .forEach(cluster.topics()::awaitFullIsr);
                    node.kill();
                    cluster.awaitMembership();
                    cluster.heal();
                }
            }
            waitFor("the last count")
                    .until(() -> TextRecords.committed(cluster, totals).size() >= written.get());
        } finally {
            job.close(Wait.LIMIT);
        }

        assertThat(TextRecords.committed(cluster, totals))
                .isEqualTo(IntStream.rangeClosed(1, written.get())
                        .mapToObj(Integer::toString)
                        .toList());
    }

    private void write(Cluster cluster, String first, String second) {
        TextRecords.write(
                cluster,
                List.of(new ProducerRecord<>(lines, 0, null, first), new ProducerRecord<>(lines, 1, null, second)));
    }

    /** Runs the job until it has put out these counts, and requires that it did not read a line a second time. */
    private void countUntil(Map<String, Long> expected, Cluster cluster, Path stateFolder) {
        List<String> read = new CopyOnWriteArrayList<>();
        KafkaStreams job = new KafkaStreams(wordCount(read), config(cluster, stateFolder));
        try {
            job.start();
            waitFor("the counts").untilAsserted(() -> assertThat(counts).isEqualTo(expected));
        } finally {
            job.close(CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP)
                    .withTimeout(Wait.LIMIT));
        }
        assertThat(counts).isEqualTo(expected);
        assertThat(read).hasSize(2);
    }

    private Topology wordCount(List<String> read) {
        StreamsBuilder builder = new StreamsBuilder();
        count(builder.stream(lines, Consumed.with(Serdes.String(), Serdes.String()))
                        .peek((key, line) -> read.add(line)))
                .foreach(counts::put);
        return builder.build();
    }

    private static KStream<String, Long> count(KStream<String, String> text) {
        return text.flatMapValues(line -> List.of(line.split(" ", -1)))
                .groupBy((key, word) -> word, Grouped.with(Serdes.String(), Serdes.String()))
                .count(Materialized.as(Stores.inMemoryKeyValueStore(STORE)))
                .toStream();
    }

    private StreamsConfig config(Cluster cluster, Path stateFolder) {
        return new StreamsConfig(Map.of(
                StreamsConfig.APPLICATION_ID_CONFIG, application,
                StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, cluster.bootstrapServers(),
                StreamsConfig.STATE_DIR_CONFIG, stateFolder.toString(),
                StreamsConfig.REPLICATION_FACTOR_CONFIG, 3,
                StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 100,
                ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 100,
                ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 50));
    }
}
