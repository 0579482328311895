package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerConfig;

/** The same bytes over more partitions, and from more producers. */
public final class Spread implements ClusterMeasure {
    private static final List<Shape> SHAPES =
            List.of(new Shape(12, 1), new Shape(120, 1), new Shape(1_200, 1), new Shape(12, 10), new Shape(12, 100));

    private static final int MEGABYTES = 1_000;

    /** A producer keeps a whole batch's memory for each partition that it has a record for. */
    private static final long MEMORY_BYTES = 256 << 20;

    private record Shape(int partitions, int producers) {
        Row rate() {
            return Row.median(this + ", MB/s", 0, null);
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
        return SHAPES.stream()
                .flatMap(shape -> Stream.of(shape.rate(), shape.cpu()))
                .toList();
    }

    @Override
    public String method() {
        return "Spread: %d MB in each shape, one after another on one cluster, after a warm-up of half that in the same shape. The producers share 256 MiB."
                .formatted(MEGABYTES);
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
            return List.of(
                    shape.rate().sample(MEGABYTES / Measure.secondsSince(start)),
                    shape.cpu().sample((double) cluster.cpuTime().minus(before).toMillis() / MEGABYTES));
        } finally {
            floods.forEach(Flood::close);
        }
    }

    private static void write(List<Flood> floods, int megabytes) {
        floods.stream()
                .map(flood -> CompletableFuture.runAsync(
                        () -> flood.write(megabytes / floods.size()), task -> new Thread(task, "flood").start()))
                .toList()
                .forEach(CompletableFuture::join);
    }
}
