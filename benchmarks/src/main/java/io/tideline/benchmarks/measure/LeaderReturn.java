package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.history.RecordingWriter;
import java.util.ArrayList;
import java.util.List;

/** How long a restarted node waits, once it is in sync, to lead its partitions again. */
public final class LeaderReturn implements ClusterMeasure {
    private static final Row WORST = Row.worst("From in sync to leading again, worst, s", 1, new RowTarget.Within(30));

    private static final String TOPIC = "leader-return";
    private static final int RECORDS_PER_SECOND = 50 * PARTITIONS;

    @Override
    public List<Row> rows() {
        return List.of(WORST);
    }

    @Override
    public String method() {
        return ("Leader return: each node in turn is killed and started again, while a default producer writes %d records a "
                        + "second. The time runs from when another node shows it in every ISR until that node shows it leading "
                        + "every partition of which it is the first replica. Kafka is left out, as it looks every five minutes.")
                .formatted(RECORDS_PER_SECOND);
    }

    @Override
    public boolean appliesTo(Contender contender) {
        return contender == Contender.TIDELINE;
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        Measure.createTopic(cluster, TOPIC);
        List<Sample> samples = new ArrayList<>();
        try (RecordingWriter writer = new RecordingWriter(cluster.bootstrapServers(), TOPIC)) {
            writer.writeSteadily(RECORDS_PER_SECOND);
            for (ClusterNode node : cluster.nodes()) {
                writer.awaitProgress(RECORDS_PER_SECOND);
                node.kill();
                Integer[] others = cluster.nodesOtherThan(node).stream()
                        .map(ClusterNode::id)
                        .toArray(Integer[]::new);
                cluster.topics().awaitIsr(TOPIC, others);
                samples.add(WORST.sample(LeaderSnapshot.timeReturn(cluster, node, TOPIC)));
            }
            writer.finish();
            writer.readBack().assertIntact();
        }
        return samples;
    }
}
