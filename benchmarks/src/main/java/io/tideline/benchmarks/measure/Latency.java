package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import java.util.List;

/** From a producer to a consumer, at two steady rates. */
public final class Latency implements ClusterMeasure {
    private static final Row BUSY_P99 =
            Row.median("Producer to consumer at 2,000 records/s, p99, ms", 1, new RowTarget.AtMost(0.2));
    private static final Row BUSY_MEDIAN = Row.median("Producer to consumer at 2,000 records/s, median, ms", 1, null);
    private static final Row QUIET_P99 =
            Row.median("Producer to consumer at 200 records/s, p99, ms", 1, new RowTarget.AtMost(0.5));
    private static final Row QUIET_MEDIAN =
            Row.median("Producer to consumer at 200 records/s, median, ms", 1, new RowTarget.AtMost(1));

    private static final String TOPIC = "latency";
    private static final int WARM_UP_SECONDS = 40;
    private static final int SECONDS = 12;

    @Override
    public List<Row> rows() {
        return List.of(BUSY_P99, BUSY_MEDIAN, QUIET_P99, QUIET_MEDIAN);
    }

    @Override
    public String method() {
        return ("Latency: a producer with `linger.ms=0` sends to each partition in turn, and a consumer at its defaults reads them all. "
                        + "Each rate is timed for %d s, after %d s at the higher one. A record's time runs from when it was due to be sent.")
                .formatted(SECONDS, WARM_UP_SECONDS);
    }

    @Override
    public boolean appliesTo(Contender contender) {
        return contender != Contender.KAFKA_FSYNC;
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        Measure.createTopic(cluster, TOPIC);
        try (Relay relay = new Relay(cluster, TOPIC, PARTITIONS, PARTITIONS)) {
            relay.run(2_000, WARM_UP_SECONDS);
            Relay.Delays busy = relay.run(2_000, SECONDS);
            Relay.Delays quiet = relay.run(200, SECONDS);
            return List.of(
                    BUSY_P99.sample(busy.p99()),
                    BUSY_MEDIAN.sample(busy.median()),
                    QUIET_P99.sample(quiet.p99()),
                    QUIET_MEDIAN.sample(quiet.median()));
        }
    }
}
