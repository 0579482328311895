package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.disk.LoopDisk;
import io.tideline.harness.history.RecordingWriter;
import io.tideline.history.Anomaly;
import io.tideline.history.Verdict;
import java.util.List;
import java.util.Optional;

/** How many acknowledged records are gone after all nodes lose power at once. */
public final class PowerCut implements ClusterMeasure {
    private static final Row LOST = Row.count("Acknowledged records lost in a power cut", new RowTarget.Zero());
    private static final Row ACKNOWLEDGED = Row.count("Records acknowledged before the cut", null);

    private static final String TOPIC = "power-cut";
    private static final int RECORDS_PER_SECOND = 500;

    private final int seconds;

    public PowerCut(int seconds) {
        this.seconds = seconds;
    }

    @Override
    public List<Row> rows() {
        return List.of(LOST, ACKNOWLEDGED);
    }

    @Override
    public String method() {
        return ("Power cut: after %d s of writing, each node's ext4 file system is shut down without a flush. The topic's "
                        + "creation is synced beforehand. A system that leaves syncing to the kernel loses about its last half "
                        + "minute, so a longer run would lose a smaller share.")
                .formatted(seconds);
    }

    @Override
    public Optional<String> obstacle() {
        return LoopDisk.missingPrerequisite();
    }

    @Override
    public ClusterSpec adjust(ClusterSpec spec) {
        return spec.withLoopDisks();
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        Measure.createTopic(cluster, TOPIC);
        // As on a cluster that has been up for a while, only the records are at stake.
        cluster.syncDisks();
        try (RecordingWriter writer = new RecordingWriter(cluster.bootstrapServers(), TOPIC)) {
            writer.writeSteadily(RECORDS_PER_SECOND);
            for (int second = 0; second < seconds; second++) {
                writer.awaitProgress(RECORDS_PER_SECOND);
            }
            cluster.cutPower();
            writer.abandon();

            cluster.heal();
            cluster.topics().awaitFullIsr(TOPIC);
            Verdict verdict = writer.readBack();
            return List.of(
                    LOST.sample((double) verdict.count(Anomaly.Kind.LOST)),
                    ACKNOWLEDGED.sample(verdict.acknowledged()));
        }
    }
}
