package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.Distribution;
import io.tideline.harness.cluster.TidelineDistribution;
import io.tideline.harness.process.Workspace;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** How much of a node's work falls on one thread, which bounds what more cores can add. */
public final class BusiestThread implements ClusterMeasure {
    private static final String TOPIC = "threads";
    private static final int CORES = 16;
    private static final int TOPIC_PARTITIONS = 48;
    private static final int MEGABYTES = 1_000;
    private static final double A_SIXTH_PERCENT = 16.6;

    private final boolean tls;
    private final Row share;

    public BusiestThread(boolean tls) {
        this.tls = tls;
        this.share = Row.worst(
                "The busiest thread's share of its node's CPU" + (tls ? ", with TLS, %" : ", %"),
                1,
                new RowTarget.NoMoreThan(A_SIXTH_PERCENT));
    }

    @Override
    public List<Row> rows() {
        return List.of(share);
    }

    @Override
    public String method() {
        return tls
                ? "Threads with TLS: the same, with TLS from the producer and between the nodes."
                : ("Threads: each node's JVM is told that it has %d cores, and %d MB go to %d partitions after a warm-up of as "
                                + "much. The worst node counts.")
                        .formatted(CORES, MEGABYTES, TOPIC_PARTITIONS);
    }

    @Override
    public boolean appliesTo(Contender contender) {
        return contender == Contender.TIDELINE;
    }

    @Override
    public Distribution adjust(Distribution distribution, Workspace workspace) {
        Distribution manyCores = new TidelineDistribution("-XX:ActiveProcessorCount=" + CORES);
        return tls ? new Encrypted(manyCores, workspace) : manyCores;
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        Measure.createLargeTopic(cluster, TOPIC, TOPIC_PARTITIONS);
        try (Flood flood = tls
                ? new Flood(Encrypted.clientSettings(cluster.nodes()), TOPIC, TOPIC_PARTITIONS)
                : new Flood(cluster, TOPIC, TOPIC_PARTITIONS)) {
            flood.write(MEGABYTES);
            Map<ClusterNode, Map<String, Long>> before = cluster.nodes().stream()
                    .collect(Collectors.toMap(
                            Function.identity(), node -> node.process().threadTicks()));
            flood.write(MEGABYTES);
            return before.entrySet().stream()
                    .map(node -> share.sample(largestPercent(
                            node.getValue(), node.getKey().process().threadTicks())))
                    .toList();
        }
    }

    private static double largestPercent(Map<String, Long> before, Map<String, Long> after) {
        LongSummaryStatistics ticks = after.entrySet().stream()
                .mapToLong(thread -> thread.getValue() - before.getOrDefault(thread.getKey(), 0L))
                .summaryStatistics();
        return 100.0 * ticks.getMax() / ticks.getSum();
    }
}
