package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.history.RecordingWriter;
import io.tideline.harness.wire.Requests;
import java.util.List;

/** From three empty folders to a record on three nodes. */
public final class ColdStart implements ClusterMeasure {
    private static final Row TIME =
            Row.median("Cold start to the first replicated write, s", 1, new RowTarget.AtMost(0.5));

    private static final String TOPIC = "first";

    @Override
    public List<Row> rows() {
        return List.of(TIME);
    }

    @Override
    public String method() {
        return "Cold start: from launching the three processes, through creating a topic of one partition, until a producer's record "
                + "is acknowledged. Formatting Kafka's folders comes before that, and is not counted.";
    }

    @Override
    public boolean appliesTo(Contender contender) {
        return contender != Contender.KAFKA_FSYNC;
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        cluster.topics().create(Requests.topic(TOPIC, 1, NODES));
        try (RecordingWriter writer = new RecordingWriter(cluster.bootstrapServers(), TOPIC)) {
            writer.write(1);
            double seconds = cluster.age().toMillis() / 1e3;
            writer.finish();
            writer.readBack().assertIntact();
            return List.of(TIME.sample(seconds));
        }
    }
}
