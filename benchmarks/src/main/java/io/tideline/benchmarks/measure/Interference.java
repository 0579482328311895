package io.tideline.benchmarks.measure;

import static io.tideline.harness.process.Wait.waitFor;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.TidelineDistribution;
import io.tideline.harness.process.ChildProcess;
import io.tideline.harness.process.Programs;
import io.tideline.harness.process.Workspace;
import io.tideline.harness.wire.Requests;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.CreateTopicsRequestData;

/** What background work does to live traffic. */
public final class Interference implements ClusterMeasure {
    private static final Row ALONE = Row.median("Live p99 alone, ms", 1, null);
    private static final Row READING =
            Row.median("Beside a consumer of old data, times that", 1, new RowTarget.NoMoreThan(1.5));
    private static final Row COMPACTING = Row.median("Beside a compaction, times that", 1, new RowTarget.NoMoreThan(2));
    private static final Row REBUILDING =
            Row.median("Beside the rebuild of a replica, times that", 1, new RowTarget.NoMoreThan(2));

    private static final String LIVE = "live";
    private static final String OLD = "old";
    private static final int MEGABYTES = 1_000;
    private static final int RATE = 2_000;
    private static final int SECONDS = 10;

    @Override
    public List<Row> rows() {
        return List.of(ALONE, READING, COMPACTING, REBUILDING);
    }

    @Override
    public String method() {
        return ("Interference: as for latency at %d records a second, beside work on a topic of %d MB with two replicas. A consumer in another JVM reads it again "
                        + "and again for %d s, as fast as it can. It gets a third replica, for as long as that takes. Last, its policy is changed to "
                        + "`compact`, until a node has compacted all its partitions.")
                .formatted(RATE, MEGABYTES, SECONDS);
    }

    @Override
    public boolean appliesTo(Contender contender) {
        return contender == Contender.TIDELINE;
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        Measure.createTopic(cluster, LIVE);
        CreateTopicsRequestData.CreatableTopic old = Requests.topic(OLD, PARTITIONS, NODES - 1);
        old.configs()
                .add(new CreateTopicsRequestData.CreatableTopicConfig()
                        .setName("segment.bytes")
                        .setValue(Integer.toString(32 << 20)));
        cluster.topics().create(old);
        try (Flood flood = new Flood(cluster, OLD, PARTITIONS)) {
            flood.write(
                    MEGABYTES,
                    record -> Long.toString(record % (MEGABYTES * 240L)).getBytes(UTF_8));
        }
        try (Relay relay = new Relay(cluster, LIVE, PARTITIONS, PARTITIONS);
                Admin admin = Admin.create(Map.of("bootstrap.servers", cluster.bootstrapServers()))) {
            relay.run(RATE, 2 * SECONDS);
            double alone = relay.run(RATE, SECONDS).p99();
            return List.of(
                    ALONE.sample(alone),
                    READING.sample(besideAReader(relay, cluster) / alone),
                    REBUILDING.sample(beside(relay, () -> addReplica(cluster, admin)) / alone),
                    COMPACTING.sample(beside(relay, () -> compact(cluster, admin)) / alone));
        }
    }

    private static double beside(Relay relay, Runnable work) {
        CompletableFuture<Void> working = CompletableFuture.runAsync(work, Measure.newThreads("interference"));
        double p99 = relay.run(RATE, sent -> working.isDone()).p99();
        working.join();
        return p99;
    }

    /** In a JVM of its own, or its garbage would stop the live consumer too. */
    private static double besideAReader(Relay relay, Cluster cluster) {
        try (Workspace workspace = Workspace.open("reader")) {
            ChildProcess reader = workspace.start(
                    "reader",
                    List.of(
                            Programs.java(),
                            "-Xmx512m",
                            "-XX:+UseSerialGC",
                            "-cp",
                            System.getProperty("java.class.path"),
                            OldReader.class.getName(),
                            cluster.bootstrapServers()));
            waitFor("the reader's first pass").until(() -> reader.output().contains(OldReader.PASSED));
            double p99 = relay.run(RATE, SECONDS).p99();
            if (!reader.isAlive()) {
                throw new IllegalStateException(reader.lastWords());
            }
            workspace.discardLogs();
            return p99;
        }
    }

    /** Reads until it is killed. */
    public static final class OldReader {
        private static final String PASSED = "passed";

        private OldReader() {}

        public static void main(String[] arguments) {
            try (Reader reader = new Reader(arguments[0], OLD, PARTITIONS)) {
                while (true) {
                    reader.read(MEGABYTES * 9 / 10);
                    reader.rewind();
                    System.out.println(PASSED);
                }
            }
        }
    }

    private static void addReplica(Cluster cluster, Admin admin) {
        admin.alterPartitionReassignments(cluster.topics().partitions(OLD).stream()
                        .collect(Collectors.toMap(
                                partition -> new TopicPartition(OLD, partition.partitionIndex()),
                                partition -> Optional.of(new NewPartitionReassignment(Stream.concat(
                                                partition.replicaNodes().stream(),
                                                cluster.nodes().stream().map(ClusterNode::id))
                                        .distinct()
                                        .toList())))))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
        waitFor("the new replicas")
                .pollInterval(Duration.ofMillis(250))
                .atMost(Duration.ofMinutes(5))
                .until(() -> cluster.topics().partitions(OLD).stream()
                        .allMatch(partition -> partition.isrNodes().size() == NODES));
    }

    private static void compact(Cluster cluster, Admin admin) {
        admin.incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.TOPIC, OLD),
                        List.of(new AlterConfigOp(
                                new ConfigEntry("cleanup.policy", "compact"), AlterConfigOp.OpType.SET))))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
        waitFor("the compaction")
                .pollInterval(Duration.ofSeconds(1))
                .atMost(Duration.ofMinutes(5))
                .until(() -> TidelineDistribution.metric(cluster.node(1), "tideline_compactions_total") >= PARTITIONS);
    }
}
