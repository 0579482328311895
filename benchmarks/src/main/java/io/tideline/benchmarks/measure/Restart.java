package io.tideline.benchmarks.measure;

import static io.tideline.harness.process.Wait.waitFor;

import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;

/** How long a killed node takes to come back, with little stored and with much. */
public final class Restart implements ClusterMeasure {
    private static final Row SMALL = Row.median("Restart after `kill -9` with 1 GB stored, s", 1, null);
    private static final Row LARGE = Row.median("The same with 10 GB, s", 1, null);

    private static final String TOPIC = "restart";

    @Override
    public List<Row> rows() {
        return List.of(SMALL, LARGE);
    }

    @Override
    public String method() {
        return "Restart: each node in turn is killed when the writing has ended. The time runs from its launch until it answers clients "
                + "and shows itself in every ISR.";
    }

    @Override
    public boolean appliesTo(Contender contender) {
        return contender == Contender.TIDELINE;
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        Measure.createTopic(cluster, TOPIC);
        return Stream.concat(
                        restartAfter(cluster, 1_000).map(SMALL::sample).toList().stream(),
                        restartAfter(cluster, 9_000).map(LARGE::sample).toList().stream())
                .toList();
    }

    private static Stream<Double> restartAfter(Cluster cluster, int megabytes) {
        try (Flood flood = new Flood(cluster, TOPIC, PARTITIONS)) {
            flood.write(megabytes);
        }
        return cluster.nodes().stream().map(node -> {
            node.kill();
            cluster.awaitMembership();
            long start = System.nanoTime();
            node.revive();
            waitFor(node + " to be in sync")
                    .ignoreException(UncheckedIOException.class)
                    .failFast(cluster::requireNoCrash)
                    .until(() -> LeaderSnapshot.seenBy(node, TOPIC).isAllInSync());
            double seconds = Measure.secondsSince(start);
            cluster.awaitMembership();
            return seconds;
        });
    }
}
