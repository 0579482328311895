package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.process.Checkout;
import io.tideline.harness.process.Programs;
import java.util.List;
import java.util.stream.Stream;

/** How long a simple command takes, from its launch to its end. */
public final class CommandStart implements ClusterMeasure {
    private static final Row LIST = Row.median("`tideline topic list`, s", 2, new RowTarget.Within(1));
    private static final int RUNS = 7;

    @Override
    public List<Row> rows() {
        return List.of(LIST);
    }

    @Override
    public String method() {
        return "Command: the launcher is run %d times against an idle cluster, after `tideline prepare`."
                .formatted(RUNS);
    }

    @Override
    public boolean appliesTo(Contender contender) {
        return contender == Contender.TIDELINE;
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        Measure.createTopic(cluster, "listed");
        Programs.run(Checkout.tideline("prepare").toArray(String[]::new));
        String[] command = Checkout.tideline("topic", "list", "--bootstrap-server", cluster.bootstrapServers())
                .toArray(String[]::new);
        return Stream.generate(() -> {
                    long startNanos = System.nanoTime();
                    Programs.run(command);
                    return LIST.sample(Measure.secondsSince(startNanos));
                })
                .limit(RUNS)
                .toList();
    }
}
