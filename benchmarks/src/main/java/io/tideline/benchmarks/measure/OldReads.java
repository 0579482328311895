package io.tideline.benchmarks.measure;

import static java.util.stream.Collectors.toMap;

import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;

/** Several consumers replaying the same records, and lookups by time among those records. */
public final class OldReads implements ClusterMeasure {
    private static final Row REPLAY_RATE =
            Row.rate("Four consumers replaying the same data, MB/s", 0, new RowTarget.AtLeast(1));
    private static final Row REPLAY_CPU = Row.median("Their broker CPU, s per GB", 2, new RowTarget.AtMost(1));
    private static final Row LOOKUP_RATE = Row.rate("Lookups by time, per second", 0, new RowTarget.AtLeast(1));
    private static final Row LOOKUP_CPU = Row.median("Their broker CPU, µs each", 0, new RowTarget.AtMost(1));

    private static final String TOPIC = "old";
    private static final int MEGABYTES = 800;
    private static final int CONSUMERS = 4;
    private static final int CALLS = 3_000;

    /** Of the times to look up. */
    private record Period(long startMillis, long endMillis) {}

    @Override
    public List<Row> rows() {
        return List.of(REPLAY_RATE, REPLAY_CPU, LOOKUP_RATE, LOOKUP_CPU);
    }

    @Override
    public String method() {
        return String.format(
                Locale.ROOT,
                "Reads: %d consumers at their defaults each read the same %d MB, side by side. One consumer then asks %,d times for "
                        + "the offset of a random time in each partition. Both are done twice, and timed the second time.",
                CONSUMERS,
                MEGABYTES,
                CALLS);
    }

    @Override
    public boolean appliesTo(Contender contender) {
        return contender != Contender.KAFKA_FSYNC;
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        Period period = write(cluster);
        replay(cluster);
        List<Sample> replayed = replay(cluster);
        try (Reader reader = new Reader(cluster.bootstrapServers(), TOPIC, PARTITIONS)) {
            SplittableRandom random = new SplittableRandom(1);
            lookUp(cluster, reader, period, random);
            return Stream.concat(replayed.stream(), lookUp(cluster, reader, period, random).stream())
                    .toList();
        }
    }

    /** Every partition has a record from after the period, so each lookup has an answer. */
    private static Period write(Cluster cluster) {
        Measure.createTopic(cluster, TOPIC);
        try (Flood flood = new Flood(cluster, TOPIC, PARTITIONS)) {
            flood.writeRound();
            long startMillis = System.currentTimeMillis();
            flood.write(MEGABYTES);
            Period period = new Period(startMillis, System.currentTimeMillis());
            flood.writeRound();
            return period;
        }
    }

    private static List<Sample> replay(Cluster cluster) {
        Duration before = cluster.cpuTime();
        long start = System.nanoTime();
        Stream.generate(() -> CompletableFuture.runAsync(() -> readAll(cluster), Measure.newThreads("reader")))
                .limit(CONSUMERS)
                .toList()
                .forEach(CompletableFuture::join);
        double megabytes = CONSUMERS * MEGABYTES;
        return List.of(
                REPLAY_RATE.sample(megabytes / Measure.secondsSince(start)),
                REPLAY_CPU.sample(cluster.cpuTime().minus(before).toMillis() / megabytes));
    }

    private static void readAll(Cluster cluster) {
        try (Reader reader = new Reader(cluster.bootstrapServers(), TOPIC, PARTITIONS)) {
            reader.read(MEGABYTES);
        }
    }

    private static List<Sample> lookUp(Cluster cluster, Reader reader, Period period, SplittableRandom random) {
        Duration before = cluster.cpuTime();
        long start = System.nanoTime();
        for (int call = 0; call < CALLS; call++) {
            Map<TopicPartition, Long> times = IntStream.range(0, PARTITIONS)
                    .boxed()
                    .collect(toMap(
                            index -> new TopicPartition(TOPIC, index),
                            index -> random.nextLong(period.startMillis(), period.endMillis())));
            Map<TopicPartition, OffsetAndTimestamp> answers = reader.offsetsForTimes(times);
            times.forEach((partition, time) -> {
                OffsetAndTimestamp found = answers.get(partition);
                if (found == null || found.timestamp() < time) {
                    throw new IllegalStateException("Time " + time + " in " + partition + " gave " + found);
                }
            });
        }
        double lookups = CALLS * PARTITIONS;
        return List.of(
                LOOKUP_RATE.sample(lookups / Measure.secondsSince(start)),
                LOOKUP_CPU.sample(cluster.cpuTime().minus(before).toMillis() * 1e3 / lookups));
    }
}
