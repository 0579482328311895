package io.tideline.benchmarks;

import io.tideline.benchmarks.measure.ClusterMeasure;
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
record Trial(Measure measure, Contender contender, KafkaTuning tuning) {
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
        Cluster cluster = Cluster.start(workload.adjust(distribution(), workspace), workload.adjust(spec()), workspace);
        List<Sample> samples = workload.run(cluster);
        cluster.requireNoCrash();
        return samples;
    }

    private Distribution distribution() {
        return switch (contender) {
            case TIDELINE -> new TidelineDistribution();
            case KAFKA -> new ApacheKafka();
            case KAFKA_TUNED, KAFKA_FSYNC -> new ApacheKafka(tuning.jvmOptions());
        };
    }

    private ClusterSpec spec() {
        ClusterSpec defaults = ClusterSpec.ofNodes(Measure.NODES);
        ClusterSpec kafka = defaults.with("min.insync.replicas", 2);
        return switch (contender) {
            case TIDELINE -> defaults;
            case KAFKA -> kafka;
            case KAFKA_TUNED -> tuning.applyTo(kafka);
            case KAFKA_FSYNC -> tuning.applyTo(kafka).with("log.flush.interval.messages", 1);
        };
    }

    @Override
    public String toString() {
        return measure.getClass().getSimpleName() + " on " + contender.title();
    }
}
