package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.TidelineDistribution;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** What it costs to watch a large cluster. */
public final class Scrape implements ClusterMeasure {
    private static final Row FIRST = Row.median("First scrape of a node, s", 2, null);
    private static final Row SCRAPE = Row.median("Later scrapes, s", 2, new RowTarget.Within(1));
    private static final Row ALONE = Row.median("Live p99 with no scrapes, ms", 1, null);
    private static final Row BESIDE = Row.median("Live p99 with a scrape every two seconds, ms", 1, null);
    private static final Row PAGE = Row.median("The slowest page of the console, s", 2, new RowTarget.NoMoreThan(0.2));

    private static final String TOPIC = "many";
    private static final String LIVE = "live";
    private static final int TOPICS = 1_000;
    private static final int RATE = 500;

    private final int partitions;

    public Scrape(int partitions) {
        this.partitions = partitions;
    }

    @Override
    public List<Row> rows() {
        return List.of(FIRST, SCRAPE, ALONE, BESIDE, PAGE);
    }

    @Override
    public String method() {
        return String.format(
                Locale.ROOT,
                "Scrape: each node has %,d replicas with a record in each, and a group lags in all of them. Its coordinator is "
                        + "scraped six times, while %d records a second go from a producer to a consumer on another topic. Then %,d more topics "
                        + "are created, and each page of the console is fetched for the second time.",
                partitions,
                RATE,
                TOPICS);
    }

    @Override
    public boolean appliesTo(Contender contender) {
        return contender == Contender.TIDELINE;
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        Measure.createLargeTopic(cluster, TOPIC, partitions);
        Measure.createTopic(cluster, LIVE);
        try (Flood flood = new Flood(ManyPartitions.smallBatches(cluster), TOPIC, partitions)) {
            flood.write(ManyPartitions.megabytesFor(partitions));
        }
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", cluster.bootstrapServers()));
                Relay relay = new Relay(cluster, LIVE, PARTITIONS, PARTITIONS)) {
            admin.alterConsumerGroupOffsets(
                            TOPIC,
                            IntStream.range(0, partitions)
                                    .boxed()
                                    .collect(Collectors.toMap(
                                            index -> new TopicPartition(TOPIC, index),
                                            index -> new OffsetAndMetadata(0))))
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
            ClusterNode node = cluster.node(admin.describeConsumerGroups(List.of(TOPIC))
                    .describedGroups()
                    .values()
                    .iterator()
                    .next()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join()
                    .coordinator()
                    .id());
            List<Sample> samples = new ArrayList<>(List.of(FIRST.sample(time(node, "/metrics"))));
            relay.run(4 * RATE, 10);
            samples.add(ALONE.sample(relay.run(RATE, 10).p99()));
            CompletableFuture<List<Sample>> scrapes = CompletableFuture.supplyAsync(() -> IntStream.range(0, 5)
                    .mapToObj(turn -> {
                        Measure.rest(Duration.ofSeconds(2));
                        return SCRAPE.sample(time(node, "/metrics"));
                    })
                    .toList());
            samples.add(BESIDE.sample(relay.run(RATE, sent -> scrapes.isDone()).p99()));
            samples.addAll(scrapes.join());

            admin.createTopics(IntStream.range(0, TOPICS)
                            .mapToObj(index -> new NewTopic("topic-" + index, 1, (short) NODES))
                            .toList())
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
            List<String> pages = List.of(
                    "/",
                    "/topics",
                    "/topic?topic=" + TOPIC,
                    "/records?topic=" + LIVE,
                    "/groups",
                    "/group?group=" + TOPIC);
            pages.forEach(page -> time(node, page));
            samples.add(PAGE.sample(
                    pages.stream().mapToDouble(page -> time(node, page)).max().orElseThrow()));
            return samples;
        }
    }

    private static double time(ClusterNode node, String path) {
        long start = System.nanoTime();
        TidelineDistribution.get(node, path);
        return Measure.secondsSince(start);
    }
}
