package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.Sample;
import io.tideline.benchmarks.report.Statistic;
import io.tideline.benchmarks.report.Target;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.history.RecordingWriter;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** One producer writing as fast as the cluster takes it: the rate, its cost in CPU, and whether the cluster wavers. */
public final class Throughput implements ClusterMeasure {
    private static final Row RATE = new Row("Produce throughput, MB/s", Statistic.MEDIAN, 1, new Target.AtLeast(1));
    private static final Row CPU =
            new Row("Broker CPU, all three, s per GB", Statistic.MEDIAN, 1, new Target.AtMost(0.7));
    private static final Row TLS_RATE = new Row("Produce throughput over TLS, MB/s", Statistic.MEDIAN, 1, null);
    private static final Row TLS_CPU = new Row("Broker CPU over TLS, all three, s per GB", Statistic.MEDIAN, 1, null);
    private static final Row LEADER_CHANGES = Row.count("Leader changes while saturated", new Target.Zero());
    private static final Row ISR_SHRINKS = Row.count("ISR shrinks while saturated", new Target.Zero());

    private static final String TOPIC = "throughput";
    private static final int RECORD_BYTES = RecordingWriter.RECORD_BYTES;
    private static final int RECORDS_PER_MEGABYTE = 1_000_000 / RECORD_BYTES;
    private static final int BATCH_BYTES = 128 * 1024;

    private final int warmUpMegabytes;
    private final int megabytes;
    private final boolean tls;

    /** More than a batch holds in each partition, so that no batch repeats a value. */
    private final byte[][] values = new byte[4099][RECORD_BYTES];

    public Throughput(int warmUpMegabytes, int megabytes, boolean tls) {
        this.tls = tls;
        this.warmUpMegabytes = warmUpMegabytes;
        this.megabytes = megabytes;
        SplittableRandom random = new SplittableRandom(1);
        Arrays.stream(values).forEach(random::nextBytes);
    }

    @Override
    public List<Row> rows() {
        return tls ? List.of(TLS_RATE, TLS_CPU) : List.of(RATE, CPU, LEADER_CHANGES, ISR_SHRINKS);
    }

    @Override
    public boolean needsTls() {
        return tls;
    }

    @Override
    public String method() {
        if (tls) {
            return "Throughput over TLS: the same workload, with TLS from the producer and between the nodes, and P-256 certificates.";
        }
        return ("Throughput: %d MB of random values in 128 KB batches, after a warm-up of %d MB. CPU is the nodes' user and "
                        + "system time, which leaves out the kernel's background writing of the page cache. Leader epochs and "
                        + "each system's own counter of ISR shrinks are compared from before the warm-up to the end.")
                .formatted(megabytes, warmUpMegabytes);
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        Measure.createTopic(cluster, TOPIC);
        long epochsBefore = sumOfLeaderEpochs(cluster);
        long shrinksBefore = cluster.isrShrinks();
        Map<String, Object> config = new HashMap<>(
                tls
                        ? Encrypted.clientSettings(cluster.nodes())
                        : Map.of(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, cluster.bootstrapServers()));
        config.putAll(Map.of(ProducerConfig.ACKS_CONFIG, "all", ProducerConfig.BATCH_SIZE_CONFIG, BATCH_BYTES));
        try (Producer<byte[], byte[]> producer =
                new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer())) {
            write(producer, warmUpMegabytes);

            Duration cpuBefore = cluster.cpuTime();
            long start = System.nanoTime();
            write(producer, megabytes);
            double seconds = (System.nanoTime() - start) / 1e9;
            double cpuSeconds = cluster.cpuTime().minus(cpuBefore).toNanos() / 1e9;

            if (tls) {
                return List.of(TLS_RATE.sample(megabytes / seconds), TLS_CPU.sample(cpuSeconds / (megabytes / 1000.0)));
            }
            return List.of(
                    RATE.sample(megabytes / seconds),
                    CPU.sample(cpuSeconds / (megabytes / 1000.0)),
                    LEADER_CHANGES.sample((double) (sumOfLeaderEpochs(cluster) - epochsBefore)),
                    ISR_SHRINKS.sample((double) (cluster.isrShrinks() - shrinksBefore)));
        }
    }

    /** Returns once every record has been acknowledged. */
    private void write(Producer<byte[], byte[]> producer, int totalMegabytes) {
        AtomicReference<Exception> firstFailure = new AtomicReference<>();
        Callback callback = (metadata, failure) -> {
            if (failure != null) {
                firstFailure.compareAndSet(null, failure);
            }
        };
        long records = (long) totalMegabytes * RECORDS_PER_MEGABYTE;
        for (long i = 0; i < records && firstFailure.get() == null; i++) {
            byte[] value = values[(int) (i % values.length)];
            producer.send(new ProducerRecord<>(TOPIC, (int) (i % PARTITIONS), null, value), callback);
        }
        producer.flush();
        if (firstFailure.get() != null) {
            throw new IllegalStateException("A write failed", firstFailure.get());
        }
    }

    /** Every change of leader raises an epoch for good, so even one that was undone at once is counted. */
    private static long sumOfLeaderEpochs(Cluster cluster) {
        return cluster.topics().partitions(TOPIC).stream()
                .mapToLong(MetadataResponsePartition::leaderEpoch)
                .sum();
    }
}
