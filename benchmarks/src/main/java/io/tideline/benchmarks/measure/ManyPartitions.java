package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerConfig;

/** What thousands of partitions cost to create, and to keep. */
public final class ManyPartitions implements ClusterMeasure {
    private static final Row CREATION =
            Row.median("Many partitions: creation until each has taken a write, s", 1, new RowTarget.AtMost(0.2));
    private static final Row IDLE_CPU =
            Row.median("Many partitions: idle CPU, all three, % of a core", 1, new RowTarget.AtMost(0.2));

    private static final String TOPIC = "many";
    private static final Duration SETTLING = Duration.ofSeconds(30);
    private static final Duration IDLING = Duration.ofSeconds(10);

    private final int partitions;

    public ManyPartitions(int partitions) {
        this.partitions = partitions;
    }

    @Override
    public List<Row> rows() {
        return List.of(CREATION, IDLE_CPU);
    }

    @Override
    public String method() {
        return String.format(
                Locale.ROOT,
                "Many partitions: on a new cluster, from the request for one topic of %,d partitions until a record in each is "
                        + "acknowledged. The producer then closes, and after %d s the nodes' CPU time is taken over %d s.",
                partitions,
                SETTLING.toSeconds(),
                IDLING.toSeconds());
    }

    @Override
    public boolean appliesTo(Contender contender) {
        return contender != Contender.KAFKA_FSYNC;
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        long start = System.nanoTime();
        Measure.createLargeTopic(cluster, TOPIC, partitions);
        double seconds;
        try (Flood flood = new Flood(smallBatches(cluster), TOPIC, partitions)) {
            flood.write(megabytesFor(partitions));
            seconds = Measure.secondsSince(start);
        }
        Measure.rest(SETTLING);
        Duration before = cluster.cpuTime();
        Measure.rest(IDLING);
        return List.of(
                CREATION.sample(seconds),
                IDLE_CPU.sample(100.0 * cluster.cpuTime().minus(before).toMillis() / IDLING.toMillis()));
    }

    /** So that the producer's memory has room for a batch of each partition. */
    static Map<String, Object> smallBatches(Cluster cluster) {
        return Map.of(
                ProducerConfig.BOOTSTRAP_SERVERS_CONFIG,
                cluster.bootstrapServers(),
                ProducerConfig.BATCH_SIZE_CONFIG,
                2048);
    }

    /** Enough for a record in each. */
    static int megabytesFor(int partitions) {
        return (partitions + 999) / 1_000;
    }
}
