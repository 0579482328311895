package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.history.RecordingWriter;
import java.util.ArrayList;
import java.util.List;

/** How long a default producer goes without acknowledgements when a node is killed. */
public final class Failover implements ClusterMeasure {
    private static final Row MEDIAN = Row.median("Pause after `kill -9`, median, s", 2, new RowTarget.AtMost(0.1));
    private static final Row WORST = Row.worst("Pause after `kill -9`, worst, s", 2, new RowTarget.AtMost(0.25));
    private static final Row KILLS = Row.count("Kills", null);
    private static final Row CONTROLLER_KILLS = Row.count("Kills that hit the controller", null);

    /** One record per partition every 20 ms, which is the measure's resolution. */
    private static final int RECORDS_PER_SECOND = 50 * PARTITIONS;

    private final int kills;

    public Failover(int kills) {
        this.kills = kills;
    }

    @Override
    public List<Row> rows() {
        return List.of(MEDIAN, WORST, KILLS, CONTROLLER_KILLS);
    }

    @Override
    public String method() {
        return ("Failover: each node in turn is killed while it leads partitions of a new topic, to which a default producer "
                        + "writes %d records a second. A kill's pause is the longest gap between two acknowledgements on any one "
                        + "partition. The cluster is whole again before the next kill.")
                .formatted(RECORDS_PER_SECOND);
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        List<Sample> samples = new ArrayList<>();
        for (int kill = 0; kill < kills; kill++) {
            samples.addAll(killOnce(cluster, cluster.node(kill % NODES + 1), "failover-" + kill));
        }
        return samples;
    }

    /** The topic is new because a node that has been restarted may lead none of the older ones. */
    private static List<Sample> killOnce(Cluster cluster, ClusterNode victim, String topic) {
        Measure.createTopic(cluster, topic);
        try (RecordingWriter writer = new RecordingWriter(cluster.bootstrapServers(), topic)) {
            writer.writeSteadily(RECORDS_PER_SECOND);
            writer.awaitProgress(2 * RECORDS_PER_SECOND);
            if (cluster.topics().partitions(topic).stream()
                    .noneMatch(partition -> partition.leaderId() == victim.id())) {
                throw new IllegalStateException(victim + " leads no partition of " + topic);
            }
            boolean isController = cluster.controller().equals(victim);

            long killedAtNanos = System.nanoTime();
            victim.kill();
            writer.awaitProgress(0);
            // A little longer, in case the first recovery does not hold.
            writer.awaitProgress(2 * RECORDS_PER_SECOND);
            writer.finish();
            double seconds = writer.history().longestPause(killedAtNanos).toNanos() / 1e9;

            cluster.heal();
            cluster.topics().awaitFullIsr(topic);
            writer.readBack().assertIntact();
            return List.of(
                    MEDIAN.sample(seconds),
                    WORST.sample(seconds),
                    KILLS.sample(1),
                    CONTROLLER_KILLS.sample(isController ? 1 : 0));
        }
    }
}
