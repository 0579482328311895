package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerConfig;

/** The same bytes over more partitions, and from more producers. */
public final class Spread implements ClusterMeasure {
    private static final Shape WIDEST = new Shape(1_200, 1);
    private static final List<Shape> SHAPES =
            List.of(new Shape(12, 1), new Shape(120, 1), WIDEST, new Shape(12, 10), new Shape(12, 100));

    /** With many partitions a batch holds whatever came since the last, which differs from run to run. */
    private static final Row BATCH_SIZE = Row.median(WIDEST + ", mean batch, KB", 1, null);

    private static final Row BATCH_CPU =
            Row.median("1,200 partitions, batches of one record, broker CPU, µs per batch", 0, null);
    private static final int ROUNDS = 100;

    private static final int MEGABYTES = 1_000;

    /** A producer keeps a whole batch's memory for each partition that it has a record for. */
    private static final long MEMORY_BYTES = 256 << 20;

    private record Shape(int partitions, int producers) {
        Row rate() {
            return Row.rate(this + ", MB/s", 0, null);
        }

        Row cpu() {
            return Row.median(this + ", broker CPU, s per GB", 1, null);
        }

        @Override
        public String toString() {
            return String.format(
                    Locale.ROOT, "%,d partitions, %d producer%s", partitions, producers, producers == 1 ? "" : "s");
        }
    }

    @Override
    public List<Row> rows() {
        List<Row> rows = new ArrayList<>();
        for (Shape shape : SHAPES) {
            rows.addAll(List.of(shape.rate(), shape.cpu()));
            if (shape.equals(WIDEST)) {
                rows.addAll(List.of(BATCH_SIZE, BATCH_CPU));
            }
        }
        return rows;
    }

    @Override
    public String method() {
        return "Spread: %d MB in each shape, one after another on one cluster, after a warm-up of half that in the same shape. The producers share 256 MiB. Batches of one record: %d times, a record goes to each partition and all are awaited."
                .formatted(MEGABYTES, ROUNDS);
    }

    @Override
    public boolean appliesTo(Contender contender) {
        return contender != Contender.KAFKA_FSYNC;
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        return SHAPES.stream().flatMap(shape -> run(cluster, shape).stream()).toList();
    }

    private static List<Sample> run(Cluster cluster, Shape shape) {
        String topic = "spread-%d-%d".formatted(shape.partitions(), shape.producers());
        Measure.createLargeTopic(cluster, topic, shape.partitions());
        Map<String, Object> settings = Map.of(
                ProducerConfig.BOOTSTRAP_SERVERS_CONFIG,
                cluster.bootstrapServers(),
                ProducerConfig.BUFFER_MEMORY_CONFIG,
                MEMORY_BYTES / shape.producers());
        List<Flood> floods = Stream.generate(() -> new Flood(settings, topic, shape.partitions()))
                .limit(shape.producers())
                .toList();
        try {
            write(floods, MEGABYTES / 2);
            Duration before = cluster.cpuTime();
            long start = System.nanoTime();
            write(floods, MEGABYTES);
            List<Sample> samples = new ArrayList<>(List.of(
                    shape.rate().sample(MEGABYTES / Measure.secondsSince(start)),
                    shape.cpu().sample((double) cluster.cpuTime().minus(before).toMillis() / MEGABYTES)));
            if (shape.equals(WIDEST)) {
                samples.add(BATCH_SIZE.sample(floods.get(0).batchBytes() / 1_000));
                samples.add(BATCH_CPU.sample(microsPerBatch(cluster, floods.get(0))));
            }
            return samples;
        } finally {
            floods.forEach(Flood::close);
        }
    }

    private static double microsPerBatch(Cluster cluster, Flood flood) {
        Duration before = cluster.cpuTime();
        for (int round = 0; round < ROUNDS; round++) {
            flood.writeRound();
        }
        return cluster.cpuTime().minus(before).toMillis() * 1e3 / (ROUNDS * WIDEST.partitions());
    }

    private static void write(List<Flood> floods, int megabytes) {
        floods.stream()
                .map(flood -> CompletableFuture.runAsync(
                        () -> flood.write(megabytes / floods.size()), Measure.newThreads("flood")))
                .toList()
                .forEach(CompletableFuture::join);
    }
}
