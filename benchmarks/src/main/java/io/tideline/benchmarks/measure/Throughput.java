package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.Distribution;
import io.tideline.harness.process.ChildProcess;
import io.tideline.harness.process.Workspace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** One producer writing as fast as the cluster takes it, what that costs, and one consumer reading it all back. */
public final class Throughput implements ClusterMeasure {
    private static final Row RATE = Row.rate("Produce throughput, MB/s", 0, new RowTarget.AtLeast(2));
    private static final Row RATE_BESIDE_FSYNC =
            Row.rate("Produce throughput again, MB/s", 0, new RowTarget.AtLeastKafkaWithFsync(3));
    private static final Row CPU = Row.median("Broker CPU, all three, s per GB", 1, new RowTarget.AtMost(0.33));
    private static final Row CLIENT_CPU = Row.median("The producer's CPU, s per GB", 1, null);
    private static final Row AMPLIFICATION =
            Row.median("Bytes written to disk for each byte stored", 2, new RowTarget.NoMoreThan(1.25));
    private static final Row READ = Row.rate("Reading from the start, MB/s", 0, new RowTarget.AtLeast(1));
    private static final Row IDLE_MEMORY =
            Row.median("Resident memory of a node, idle, MB", 0, new RowTarget.AtMost(0.5));
    private static final Row BUSY_MEMORY =
            Row.median("Resident memory of a node, peak under load, MB", 0, new RowTarget.AtMost(0.5));
    private static final Row TLS_RATE = Row.rate("Produce throughput over TLS, MB/s", 0, null);
    private static final Row TLS_CPU = Row.median("Broker CPU over TLS, all three, s per GB", 1, null);
    private static final Row LEADER_CHANGES = Row.count("Leader changes while saturated", new RowTarget.Zero());
    private static final Row ISR_SHRINKS = Row.count("ISR shrinks while saturated", new RowTarget.Zero());

    private static final String TOPIC = "throughput";
    private static final Duration IDLING = Duration.ofSeconds(3);
    private static final int MOST_MEGABYTES_READ = 2_500;

    private final int warmUpMegabytes;
    private final int megabytes;
    private final boolean tls;

    public Throughput(int warmUpMegabytes, int megabytes, boolean tls) {
        this.tls = tls;
        this.warmUpMegabytes = warmUpMegabytes;
        this.megabytes = megabytes;
    }

    @Override
    public List<Row> rows() {
        return tls
                ? List.of(TLS_RATE, TLS_CPU)
                : List.of(
                        RATE,
                        RATE_BESIDE_FSYNC,
                        CPU,
                        CLIENT_CPU,
                        AMPLIFICATION,
                        READ,
                        IDLE_MEMORY,
                        BUSY_MEMORY,
                        LEADER_CHANGES,
                        ISR_SHRINKS);
    }

    @Override
    public Distribution adjust(Distribution distribution, Workspace workspace) {
        return tls ? new Encrypted(distribution, workspace) : distribution;
    }

    @Override
    public String method() {
        if (tls) {
            return "Throughput over TLS: the same writes, with TLS from the producer and between the nodes, and P-256 certificates.";
        }
        return ("Throughput: %d MB of random values in 128 KB batches, after a warm-up of %d MB. CPU is user and system time, "
                        + "which leaves out the kernel's background writing of the page cache. Bytes written are those that Linux charges to the nodes' processes. A consumer at its defaults then reads %d MB "
                        + "from the start. Memory is the mean of the nodes: %d s after the topic is created, and each one's peak at the end. It "
                        + "leaves out the page cache. Leader epochs and each system's own counter of ISR shrinks are compared from before the warm-up.")
                .formatted(megabytes, warmUpMegabytes, megabytesRead(), IDLING.toSeconds());
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        Measure.createTopic(cluster, TOPIC);
        Measure.rest(IDLING);
        double idleMemory = meanMegabytes(cluster, ChildProcess::residentBytes);
        long epochsBefore = LeaderSnapshot.sumOfEpochs(cluster, TOPIC);
        long shrinksBefore = cluster.isrShrinks();
        List<Sample> samples = new ArrayList<>();
        try (Flood flood = tls
                ? new Flood(Encrypted.clientSettings(cluster.nodes()), TOPIC, PARTITIONS)
                : new Flood(cluster, TOPIC, PARTITIONS)) {
            flood.write(warmUpMegabytes);
            Duration cpuBefore = cluster.cpuTime();
            Duration ownCpuBefore = ownCpuTime();
            long writtenBefore = writtenBytes(cluster);
            double rate = flood.write(megabytes);
            double cpu = perGigabyte(cluster.cpuTime().minus(cpuBefore));
            if (tls) {
                return List.of(TLS_RATE.sample(rate), TLS_CPU.sample(cpu));
            }
            samples.addAll(List.of(
                    RATE.sample(rate),
                    RATE_BESIDE_FSYNC.sample(rate),
                    CPU.sample(cpu),
                    CLIENT_CPU.sample(perGigabyte(ownCpuTime().minus(ownCpuBefore))),
                    AMPLIFICATION.sample(
                            (writtenBytes(cluster) - writtenBefore) / (NODES * Flood.storedBytes(megabytes)))));
        }
        try (Reader reader = new Reader(cluster.bootstrapServers(), TOPIC, PARTITIONS)) {
            samples.add(READ.sample(reader.read(megabytesRead())));
        }
        samples.addAll(List.of(
                IDLE_MEMORY.sample(idleMemory),
                BUSY_MEMORY.sample(meanMegabytes(cluster, ChildProcess::peakResidentBytes)),
                LEADER_CHANGES.sample((double) (LeaderSnapshot.sumOfEpochs(cluster, TOPIC) - epochsBefore)),
                ISR_SHRINKS.sample((double) (cluster.isrShrinks() - shrinksBefore))));
        return samples;
    }

    static double meanMegabytes(Cluster cluster, ToLongFunction<ChildProcess> bytes) {
        return cluster.nodes().stream()
                        .map(ClusterNode::process)
                        .mapToLong(bytes)
                        .average()
                        .orElseThrow()
                / 1e6;
    }

    private int megabytesRead() {
        return Math.min(MOST_MEGABYTES_READ, warmUpMegabytes + megabytes);
    }

    private double perGigabyte(Duration cpu) {
        return (double) cpu.toMillis() / megabytes;
    }

    private static long writtenBytes(Cluster cluster) {
        return cluster.nodes().stream()
                .mapToLong(node -> node.process().writtenBytes())
                .sum();
    }

    private static Duration ownCpuTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }
}
