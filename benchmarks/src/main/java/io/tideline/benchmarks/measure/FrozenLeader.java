package io.tideline.benchmarks.measure;

import static io.tideline.harness.process.Wait.waitFor;

import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.history.RecordingLibrary;
import io.tideline.harness.history.RecordingWriter;
import java.util.ArrayList;
import java.util.List;

/** How long our producer and Kafka's, side by side, go without acknowledgements when a leader freezes. */
public final class FrozenLeader implements ClusterMeasure {
    private static final Row OURS =
            Row.worst("Pause after SIGSTOP, our producer, worst, s", 2, new RowTarget.Within(5));
    private static final Row KAFKAS = Row.worst("Pause after SIGSTOP, Kafka's producer, worst, s", 2, null);
    private static final int RECORDS_PER_SECOND = 50 * PARTITIONS;

    @Override
    public List<Row> rows() {
        return List.of(OURS, KAFKAS);
    }

    @Override
    public String method() {
        return "Frozen leader: the controller, and then another node, gets SIGSTOP while it leads partitions of two new topics. Our producer writes to one and Kafka's to the other, each at its defaults and at about %d records a second. The pause is the longest gap between two acknowledgements on any one partition."
                .formatted(RECORDS_PER_SECOND);
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        List<Sample> samples = new ArrayList<>(freeze(cluster, cluster.controller(), "controller"));
        samples.addAll(
                freeze(cluster, cluster.nodesOtherThan(cluster.controller()).get(0), "other"));
        return samples;
    }

    private static List<Sample> freeze(Cluster cluster, ClusterNode victim, String name) {
        List<String> topics = List.of(name + "-ours", name + "-kafkas");
        for (String topic : topics) {
            Measure.createTopic(cluster, topic);
            // A node that has just been frozen is passed over at first.
            waitFor("the first replicas of " + topic + " to lead")
                    .until(() -> LeaderSnapshot.seenBy(victim, topic).isAllPreferred());
        }
        try (RecordingLibrary ours =
                        RecordingLibrary.producerAlone(cluster.bootstrapServers(), topics.get(0), PARTITIONS);
                RecordingWriter kafkas = new RecordingWriter(cluster.bootstrapServers(), topics.get(1))) {
            kafkas.writeSteadily(RECORDS_PER_SECOND);
            kafkas.awaitProgress(2 * RECORDS_PER_SECOND);
            ours.awaitProgress();

            long frozenNanos = System.nanoTime();
            victim.freeze();
            kafkas.awaitProgress(2 * RECORDS_PER_SECOND);
            ours.awaitProgress();
            List<Sample> samples = List.of(
                    OURS.sample(ours.longestPause(frozenNanos).toNanos() / 1e9),
                    KAFKAS.sample(kafkas.history().longestPause(frozenNanos).toNanos() / 1e9));

            cluster.heal();
            topics.forEach(cluster.topics()::awaitFullIsr);
            ours.finish();
            return samples;
        }
    }
}
