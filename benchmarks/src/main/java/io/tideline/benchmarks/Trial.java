package io.tideline.benchmarks;

import io.tideline.benchmarks.measure.ClusterMeasure;
import io.tideline.benchmarks.measure.Encrypted;
import io.tideline.benchmarks.measure.Measure;
import io.tideline.benchmarks.measure.TestkitStart;
import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.ApacheKafka;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.cluster.Distribution;
import io.tideline.harness.cluster.TidelineDistribution;
import io.tideline.harness.process.Programs;
import io.tideline.harness.process.Workspace;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** One run of one measure on one system. */
record Trial(Measure measure, Contender contender) {
    List<Sample> run(Path dataFolder) {
        // So that this trial does not pay for writing out what came before it.
        Programs.run("sync", "--file-system", dataFolder.toString());
        try (Workspace workspace = Workspace.open(contender.name().toLowerCase(Locale.ROOT), dataFolder)) {
            List<Sample> samples = measure instanceof ClusterMeasure workload
                    ? onCluster(workload, workspace)
                    : ((TestkitStart) measure).run(workspace);
            workspace.discardLogs();
            return samples;
        }
    }

    private List<Sample> onCluster(ClusterMeasure workload, Workspace workspace) {
        Distribution distribution = contender == Contender.TIDELINE ? new TidelineDistribution() : new ApacheKafka();
        Cluster cluster = Cluster.start(
                workload.needsTls() ? new Encrypted(distribution, workspace) : distribution,
                workload.adjust(spec()),
                workspace);
        List<Sample> samples = workload.run(cluster);
        cluster.requireNoCrash();
        return samples;
    }

    private ClusterSpec spec() {
        ClusterSpec defaults = ClusterSpec.ofNodes(Measure.NODES);
        return switch (contender) {
            case TIDELINE -> defaults;
            case KAFKA -> defaults.with("min.insync.replicas", 2);
            case KAFKA_FSYNC -> defaults.with("min.insync.replicas", 2).with("log.flush.interval.messages", 1);
        };
    }

    @Override
    public String toString() {
        return measure.getClass().getSimpleName() + " on " + contender.title();
    }
}
