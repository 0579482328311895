package io.tideline.benchmarks.measure;

import static io.tideline.harness.process.Wait.waitFor;

import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.history.RecordingWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerConfig;

/** How long it takes to find leaders for thousands of partitions when a node is killed. */
public final class MassFailover implements ClusterMeasure {
    private static final Row NODE =
            Row.median("All led again after `kill -9` of a node, s", 2, new RowTarget.Within(3));
    private static final Row CONTROLLER =
            Row.median("All led again after `kill -9` of the controller, s", 2, new RowTarget.Within(5));
    private static final Row SPREAD = Row.worst("Leaderships of one survivor less the other's, worst", 0, null);
    private static final Row RETURN =
            Row.worst("From in sync to leading a third of them again, worst, s", 1, new RowTarget.Within(30));

    private static final String TOPIC = "mass-failover";

    /** So that the producer's memory has room for a batch of each partition. */
    private static final Map<String, Object> SMALL_BATCHES = Map.of(ProducerConfig.BATCH_SIZE_CONFIG, 2048);

    private final int partitions;

    public MassFailover(int partitions) {
        this.partitions = partitions;
    }

    @Override
    public List<Row> rows() {
        return List.of(NODE, CONTROLLER, SPREAD, RETURN);
    }

    @Override
    public String method() {
        return String.format(
                Locale.ROOT,
                "Mass failover: one topic has %,d partitions, each with a record and none being written to. A node that is not "
                        + "the controller is killed, and once it leads its partitions again, the controller. The time runs from "
                        + "the signal until both survivors name a running leader for every partition, and each leader has answered "
                        + "ListOffsets for all of its own. They are asked every 50 ms. Every partition then takes another record, "
                        + "and all are read back at the end. Kafka is left out, as the targets are not ratios.",
                partitions);
    }

    @Override
    public boolean appliesTo(Contender contender) {
        return contender == Contender.TIDELINE;
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        Measure.createLargeTopic(cluster, TOPIC, partitions);
        List<Sample> samples = new ArrayList<>();
        try (RecordingWriter writer = new RecordingWriter(cluster.bootstrapServers(), TOPIC, SMALL_BATCHES)) {
            writer.write(partitions);
            samples.addAll(killOnce(
                    cluster, cluster.nodesOtherThan(cluster.controller()).get(0), NODE, writer));
            samples.addAll(killOnce(cluster, cluster.controller(), CONTROLLER, writer));
            writer.finish();
            writer.readBack().assertIntact();
        }
        return samples;
    }

    private List<Sample> killOnce(Cluster cluster, ClusterNode victim, Row row, RecordingWriter writer) {
        List<ClusterNode> survivors = cluster.nodesOtherThan(victim);
        waitFor("the cluster to be at rest").until(() -> {
            LeaderSnapshot before = LeaderSnapshot.seenBy(victim, TOPIC);
            return before.isAllInSync() && before.isAllPreferred() && before.isServedBy(victim);
        });

        long signalNanos = System.nanoTime();
        victim.kill();
        LeaderSnapshot.awaitAmong(cluster, survivors, TOPIC);
        double seconds = (System.nanoTime() - signalNanos) / 1e9;

        LeaderSnapshot after = LeaderSnapshot.seenBy(survivors.get(0), TOPIC);
        int spread = Math.abs(after.ledBy(survivors.get(0)).size()
                - after.ledBy(survivors.get(1)).size());
        writer.write(partitions);
        return List.of(
                row.sample(seconds),
                SPREAD.sample(spread),
                RETURN.sample(LeaderSnapshot.timeReturn(cluster, victim, TOPIC)));
    }
}
