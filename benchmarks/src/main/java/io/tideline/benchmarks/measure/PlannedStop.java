package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.history.RecordingWriter;
import io.tideline.history.Anomaly;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerConfig;

/** What producers notice when a node that leads partitions gets SIGTERM. */
public final class PlannedStop implements ClusterMeasure {
    private static final Row MEDIAN = Row.median("Pause after SIGTERM, median, s", 2, new RowTarget.AtMost(1.0));
    private static final Row WORST = Row.worst("Pause after SIGTERM, worst, s", 2, new RowTarget.AtMost(1.0));
    private static final Row LOST = Row.count("`acks=1` records lost to SIGTERM", new RowTarget.Zero());
    private static final Row EXIT = Row.median("From SIGTERM to the exit, s", 2, null);
    private static final Row STOPS = Row.count("Stops", null);
    private static final Row CONTROLLER_STOPS = Row.count("Stops of the controller", null);

    /** One record per partition every 20 ms, which is the measure's resolution. */
    private static final int RECORDS_PER_SECOND = 50 * PARTITIONS;

    private static final Map<String, Object> ACKS_1 =
            Map.of(ProducerConfig.ACKS_CONFIG, "1", ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, false);

    private final int stops;

    public PlannedStop(int stops) {
        this.stops = stops;
    }

    @Override
    public List<Row> rows() {
        return List.of(MEDIAN, WORST, LOST, EXIT, STOPS, CONTROLLER_STOPS);
    }

    @Override
    public String method() {
        return ("Planned stop: %d times, a node gets SIGTERM while it leads partitions of two new topics. Every third is the "
                        + "controller, and the others are not. A default producer writes %d records a second to one topic, and a "
                        + "producer with `acks=1` as many to the other. A stop's pause is the default producer's longest gap between "
                        + "two acknowledgements on any one partition. The cluster is whole again before the next stop.")
                .formatted(stops, RECORDS_PER_SECOND);
    }

    @Override
    public boolean appliesTo(Contender contender) {
        return contender != Contender.KAFKA_FSYNC;
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        List<Sample> samples = new ArrayList<>();
        for (int stop = 0; stop < stops; stop++) {
            ClusterNode controller = cluster.controller();
            int turn = stop % NODES;
            ClusterNode victim = turn == NODES - 1
                    ? controller
                    : cluster.nodesOtherThan(controller).get(turn);
            samples.addAll(stopOnce(cluster, victim, "stop-" + stop, "stop-acks-1-" + stop));
        }
        return samples;
    }

    /** The topics are new because a node that has been restarted may not lead any of the older ones yet. */
    private static List<Sample> stopOnce(Cluster cluster, ClusterNode victim, String topic, String hastyTopic) {
        for (String name : List.of(topic, hastyTopic)) {
            Measure.createTopic(cluster, name);
            if (LeaderSnapshot.seenBy(victim, name).ledBy(victim).isEmpty()) {
                throw new IllegalStateException(victim + " leads no partition of " + name);
            }
        }
        try (RecordingWriter writer = new RecordingWriter(cluster.bootstrapServers(), topic);
                RecordingWriter hasty = new RecordingWriter(cluster.bootstrapServers(), hastyTopic, ACKS_1)) {
            writer.writeSteadily(RECORDS_PER_SECOND);
            hasty.writeSteadily(RECORDS_PER_SECOND);
            writer.awaitProgress(2 * RECORDS_PER_SECOND);
            hasty.awaitProgress(0);
            boolean isController = cluster.controller().equals(victim);

            long signalNanos = System.nanoTime();
            victim.stop();
            double exitSeconds = (System.nanoTime() - signalNanos) / 1e9;
            // A little longer, in case the first recovery does not hold.
            writer.awaitProgress(RECORDS_PER_SECOND);
            writer.finish();
            hasty.finish();
            double seconds = writer.history().longestPause(signalNanos).toNanos() / 1e9;
            System.err.printf("  %s%s: %.2f s%n", victim, isController ? ", the controller" : "", seconds);

            cluster.heal();
            cluster.topics().awaitFullIsr(topic);
            cluster.topics().awaitFullIsr(hastyTopic);
            writer.readBack().assertIntact();
            return List.of(
                    MEDIAN.sample(seconds),
                    WORST.sample(seconds),
                    LOST.sample((double) hasty.readBack().count(Anomaly.Kind.LOST)),
                    EXIT.sample(exitSeconds),
                    STOPS.sample(1),
                    CONTROLLER_STOPS.sample(isController ? 1 : 0));
        }
    }
}
