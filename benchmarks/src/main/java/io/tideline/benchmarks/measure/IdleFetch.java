package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** What a consumer of many idle partitions costs the nodes, when it has to fetch for a busy one. */
public final class IdleFetch implements ClusterMeasure {
    private static final Row FEW = Row.median("With 500 idle partitions, broker CPU per record, ms", 2, null);
    private static final Row MANY = Row.median("With 5,000, ms", 2, null);
    private static final Row FEW_DELAY =
            Row.median("With 500 idle partitions, producer to consumer, median, ms", 1, null);
    private static final Row MANY_DELAY = Row.median("With 5,000, median, ms", 1, null);

    private static final int RATE = 100;
    private static final int SECONDS = 10;

    @Override
    public List<Row> rows() {
        return List.of(FEW, MANY, FEW_DELAY, MANY_DELAY);
    }

    @Override
    public String method() {
        return ("Idle fetch: a consumer has every partition of a topic, and %d records a second go to one of them for %d s, after a warm-up "
                        + "of as long at ten times the rate. CPU is that of all three nodes, and includes the write.")
                .formatted(RATE, SECONDS);
    }

    @Override
    public boolean appliesTo(Contender contender) {
        return contender != Contender.KAFKA_FSYNC;
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        return Stream.concat(run(cluster, 500, FEW, FEW_DELAY), run(cluster, 5_000, MANY, MANY_DELAY))
                .toList();
    }

    private static Stream<Sample> run(Cluster cluster, int idle, Row cpu, Row delay) {
        String topic = "idle-" + idle;
        Measure.createLargeTopic(cluster, topic, idle + 1);
        try (Relay relay = new Relay(cluster, topic, idle + 1, 1)) {
            relay.run(10 * RATE, SECONDS);
            Duration before = cluster.cpuTime();
            double median = relay.run(RATE, SECONDS).median();
            return Stream.of(
                    cpu.sample((double) cluster.cpuTime().minus(before).toMillis() / (RATE * SECONDS)),
                    delay.sample(median));
        }
    }
}
