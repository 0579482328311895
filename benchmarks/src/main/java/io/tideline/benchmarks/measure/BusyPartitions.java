package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import java.time.Duration;
import java.util.List;

/** What it costs to spread the same batches over many partitions. In {@link Spread}, the batches shrink too. */
public final class BusyPartitions implements ClusterMeasure {
    private static final Row FEW = Row.median("Full batches to 12 partitions, broker CPU, s per GB", 1, null);
    private static final Row MANY = Row.median("Full batches to 1,200 partitions, broker CPU, s per GB", 1, null);
    private static final Row GROWTH = Row.median("The second over the first", 2, new RowTarget.NoMoreThan(1.3));

    private static final int MANY_PARTITIONS = 1_200;
    private static final int MEGABYTES = 1_000;

    @Override
    public List<Row> rows() {
        return List.of(FEW, MANY, GROWTH);
    }

    @Override
    public String method() {
        return ("Busy partitions: the producer fills a batch of %d KB for each partition in turn. Each topic gets %d MB, after a "
                        + "warm-up of half that.")
                .formatted(Flood.BATCH_BYTES >> 10, MEGABYTES);
    }

    @Override
    public boolean appliesTo(Contender contender) {
        return contender != Contender.KAFKA_FSYNC;
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        double few = cpuPerGigabyte(cluster, PARTITIONS);
        double many = cpuPerGigabyte(cluster, MANY_PARTITIONS);
        return List.of(FEW.sample(few), MANY.sample(many), GROWTH.sample(many / few));
    }

    private static double cpuPerGigabyte(Cluster cluster, int partitions) {
        String topic = "busy-" + partitions;
        Measure.createLargeTopic(cluster, topic, partitions);
        try (Flood flood = Flood.inFullBatches(cluster, topic, partitions, Flood.BATCH_BYTES)) {
            flood.write(MEGABYTES / 2);
            Duration before = cluster.cpuTime();
            flood.write(MEGABYTES);
            return (double) cluster.cpuTime().minus(before).toMillis() / MEGABYTES;
        }
    }
}
