package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.cluster.Distribution;
import io.tideline.harness.cluster.TidelineDistribution;
import io.tideline.harness.process.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.common.protocol.Errors;

/** How many written replicas one node takes, and still has after a crash. */
public final class LargeNode implements ClusterMeasure {
    private static final int GOAL = 100_000;
    private static final Row REPLICAS =
            Row.rate("Written replicas on a heap of 512 MiB", 0, new RowTarget.NoLessThan(GOAL));

    private static final int TOPIC_PARTITIONS = 1_000;
    private static final int TOPIC_MEGABYTES = ManyPartitions.megabytesFor(TOPIC_PARTITIONS);

    @Override
    public List<Row> rows() {
        return List.of(REPLICAS);
    }

    @Override
    public String method() {
        return String.format(
                Locale.ROOT,
                "Large node: one node gets topics of %,d partitions, with a record in each, until it refuses one or has %,d "
                        + "replicas. It is then killed and started again, and every record is read.",
                TOPIC_PARTITIONS,
                GOAL);
    }

    @Override
    public boolean appliesTo(Contender contender) {
        return contender == Contender.TIDELINE;
    }

    @Override
    public Distribution adjust(Distribution distribution, Workspace workspace) {
        return new TidelineDistribution("-Xmx512m");
    }

    @Override
    public ClusterSpec adjust(ClusterSpec spec) {
        return spec.withNodes(1).withVoters(1);
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        List<String> topics = fill(cluster);
        cluster.node(1).kill();
        cluster.heal();
        for (String topic : topics) {
            LeaderSnapshot.awaitAmong(cluster, cluster.nodes(), topic);
            try (Reader reader = new Reader(cluster.bootstrapServers(), topic, TOPIC_PARTITIONS)) {
                reader.read(TOPIC_MEGABYTES);
            }
        }
        return List.of(REPLICAS.sample((double) topics.size() * TOPIC_PARTITIONS));
    }

    private static List<String> fill(Cluster cluster) {
        List<String> topics = new ArrayList<>();
        while (topics.size() * TOPIC_PARTITIONS < GOAL) {
            String topic = "large-" + topics.size();
            if (!tryCreate(cluster.node(1), topic)) {
                break;
            }
            LeaderSnapshot.awaitAmong(cluster, cluster.nodes(), topic);
            try (Flood flood = new Flood(ManyPartitions.smallBatches(cluster), topic, TOPIC_PARTITIONS)) {
                flood.write(TOPIC_MEGABYTES);
            }
            topics.add(topic);
        }
        return topics;
    }

    /** Returns false if the node has no room for the topic. */
    private static boolean tryCreate(ClusterNode node, String topic) {
        Errors error = Measure.requestTopic(node, topic, TOPIC_PARTITIONS, 1);
        if (error == Errors.INVALID_PARTITIONS) {
            return false;
        }
        error.maybeThrow();
        return true;
    }
}
