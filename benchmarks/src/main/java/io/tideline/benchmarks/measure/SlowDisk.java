package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.Distribution;
import io.tideline.harness.process.Programs;
import io.tideline.harness.process.Workspace;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/** Thousands of busy partitions on a disk whose syncs are slow, and what they do to other topics. */
public final class SlowDisk implements ClusterMeasure {
    private static final Row RATE = Row.rate("Slow disk: produce throughput, MB/s", 1, new RowTarget.AtLeast(1));
    private static final Row LIVE_WAIT =
            Row.worst("Slow disk: another topic's longest delay, s", 2, new RowTarget.Within(1));
    private static final Row READ_WAIT = Row.worst("Slow disk: the longest read of old data, s", 2, null);

    private static final Duration SYNC_DELAY = Duration.ofMillis(5);
    private static final String BUSY = "busy";
    private static final String LIVE = "live";
    private static final String OLD = "old";
    private static final int BUSY_PARTITIONS = 3_000;
    private static final int BATCH_BYTES = 16 << 10;
    private static final int MEGABYTES = 640;
    private static final int WARM_UP_MEGABYTES = 300;
    private static final int LIVE_RATE = 20;
    private static final Duration BETWEEN_READS = Duration.ofMillis(500);

    @Override
    public List<Row> rows() {
        return List.of(RATE, LIVE_WAIT, READ_WAIT);
    }

    @Override
    public String method() {
        return String.format(
                Locale.ROOT,
                "Slow disk: a preloaded library adds %d ms to each sync. After a warm-up of %d MB on another topic, %d MB go to "
                        + "%,d new partitions, in batches of %d KB. Meanwhile %d records a second go from a producer to a consumer on "
                        + "a third topic, and the start of the warm-up's topic is read again every %d ms.",
                SYNC_DELAY.toMillis(),
                WARM_UP_MEGABYTES,
                MEGABYTES,
                BUSY_PARTITIONS,
                BATCH_BYTES >> 10,
                LIVE_RATE,
                BETWEEN_READS.toMillis());
    }

    @Override
    public Optional<String> obstacle() {
        return Programs.isInstalled(SlowSyncs.COMPILER) ? Optional.empty() : Optional.of("it needs a C compiler");
    }

    @Override
    public boolean appliesTo(Contender contender) {
        return contender != Contender.KAFKA_FSYNC;
    }

    @Override
    public Distribution adjust(Distribution distribution, Workspace workspace) {
        return new SlowSyncs(distribution, SYNC_DELAY, workspace);
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        cluster.nodes().forEach(node -> SlowSyncs.requireLoaded(node.process().pid()));
        Measure.createTopic(cluster, OLD);
        Measure.createTopic(cluster, LIVE);
        Measure.createLargeTopic(cluster, BUSY, BUSY_PARTITIONS);
        try (Flood warmUp = Flood.inFullBatches(cluster, OLD, PARTITIONS, BATCH_BYTES)) {
            warmUp.write(WARM_UP_MEGABYTES);
        }
        try (Relay relay = new Relay(cluster, LIVE, PARTITIONS, PARTITIONS);
                Reader reader = new Reader(cluster.bootstrapServers(), OLD, 1);
                Flood flood = Flood.inFullBatches(cluster, BUSY, BUSY_PARTITIONS, BATCH_BYTES)) {
            relay.run(LIVE_RATE, 3);
            reader.read(1);
            CompletableFuture<Double> rate =
                    CompletableFuture.supplyAsync(() -> flood.write(MEGABYTES), Measure.newThreads("flood"));
            CompletableFuture<Double> longestRead =
                    CompletableFuture.supplyAsync(() -> longestRead(reader, rate), Measure.newThreads("reader"));
            double longestDelay = relay.run(LIVE_RATE, sent -> rate.isDone()).worst() / 1e3;
            return List.of(
                    RATE.sample(rate.join()), LIVE_WAIT.sample(longestDelay), READ_WAIT.sample(longestRead.join()));
        }
    }

    private static double longestRead(Reader reader, Future<?> until) {
        double longest = 0;
        while (!until.isDone()) {
            long start = System.nanoTime();
            reader.rewind();
            reader.read(1);
            longest = Math.max(longest, Measure.secondsSince(start));
            Measure.rest(BETWEEN_READS);
        }
        return longest;
    }
}
