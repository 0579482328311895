package io.tideline.harness.fault;

import static io.tideline.harness.process.Wait.waitFor;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.cluster.TidelineDistribution;
import io.tideline.harness.history.RecordingReader;
import io.tideline.harness.history.RecordingWriter;
import io.tideline.harness.wire.Requests;
import io.tideline.history.Verdict;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.GroupProtocol;
import org.apache.kafka.clients.producer.ProducerConfig;

/** A new topic, a producer and a consumer that go on through one fault after another, and then the verdict on them. */
public final class Round implements AutoCloseable {
    /** What the faults need. The scrub and cleaning are frequent so that a round can wait for them. */
    public static final ClusterSpec CLUSTER = ClusterSpec.ofNodes(3)
            .withLoopDisks()
            .withNamespaces()
            .with("log.scrub.interval.ms", 2000)
            .with("log.cleaner.backoff.ms", 500)
            .with("offsets.topic.num.partitions", 3)
            .with("transaction.state.log.num.partitions", 2);

    /** With a fourth node, which does not vote, so that replicas have somewhere to move. */
    public static final ClusterSpec CLUSTER_WITH_SPARE = CLUSTER.withNodes(4);

    private static final int PARTITIONS = 6;
    private static final int DEFAULT_RECORDS_PER_SECOND = 300;

    private final Cluster cluster;
    private final String topic;
    private final Random random;
    private final int recordsPerSecond;
    private final Operator operator;
    private final RecordingWriter writer;
    private final RecordingReader reader;
    private final List<Workload> workloads = new ArrayList<>();

    public Round(Cluster cluster, String topic, Random random) {
        this(cluster, topic, random, DEFAULT_RECORDS_PER_SECOND);
    }

    public Round(Cluster cluster, String topic, Random random, int recordsPerSecond) {
        this.recordsPerSecond = recordsPerSecond;
        this.cluster = cluster;
        this.topic = topic;
        this.random = random;
        cluster.topics().create(Requests.topic(topic, PARTITIONS, 3));
        operator = new Operator(cluster);
        writer = new RecordingWriter(
                cluster.bootstrapServers(), topic, Map.of(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, 1000));
        reader = new RecordingReader(cluster.bootstrapServers(), topic, PARTITIONS, writer.history());
        writer.writeSteadily(recordsPerSecond);
        writer.awaitProgress(recordsPerSecond);
    }

    /** Adds a consumer group, and a topic each for retention, DeleteRecords, compaction, our own client and transactions. */
    public void addWorkloads() {
        workloads.add(new CompactionWorkload(cluster, topic + "-compacted"));
        workloads.add(new RetentionWorkload(cluster, topic + "-expiring"));
        workloads.add(new DeletionWorkload(cluster, topic + "-trimmed"));
        workloads.add(new LibraryWorkload(cluster, topic + "-library"));
        addTransfers();
        Workload group = new GroupWorkload(cluster, topic, PARTITIONS, writer, GroupProtocol.CLASSIC);
        workloads.add(group);
        // The first group creates the offsets topic, which is to have all three replicas.
        group.audit();
    }

    /** Adds a group of the consumer protocol, after {@link #addWorkloads}. */
    public void addConsumerProtocolGroup() {
        workloads.add(new GroupWorkload(cluster, topic, PARTITIONS, writer, GroupProtocol.CONSUMER));
    }

    /** Adds transactions alone. */
    public void addTransfers() {
        workloads.add(new TransferWorkload(cluster, topic + "-ledger"));
    }

    /** The controller, a node that leads a partition, or any node. */
    public ClusterNode anyVictim() {
        return switch (random.nextInt(3)) {
            case 0 -> cluster.controller();
            case 1 -> cluster.topics().leader(topic, random.nextInt(PARTITIONS));
            default -> cluster.node(1 + random.nextInt(cluster.nodes().size()));
        };
    }

    /**
     * Injects a fault, waits for writes to resume if they can, and heals the cluster.
     *
     * @return the longest time that a partition acknowledged nothing, if writes had to go on
     */
    public Optional<Duration> endure(Fault fault, ClusterNode victim) {
        long sinceNanos = System.nanoTime();
        List<FlippedBit> damage = inject(fault, victim);
        if (fault.isPlanned()) {
            // The pause is to cover the end of the work too.
            writer.awaitProgress(recordsPerSecond);
            operator.conclude();
        }
        Optional<Duration> pause = Optional.empty();
        if (fault.sparesAMajority()) {
            // Past the two seconds after which anything is fenced, in case the first recovery does not hold.
            writer.awaitProgress(3 * recordsPerSecond);
            pause = Optional.of(writer.history().longestPause(sinceNanos));
        }
        recover();
        // Moves may have left the node with no partition of the one topic whose segments stay.
        if (damage.stream().anyMatch(one -> one.file().startsWith(filesOf(victim)))) {
            waitFor(victim + " to repair its segment")
                    .until(() -> TidelineDistribution.metric(victim, "tideline_segment_repairs_total") > 0);
        }
        for (FlippedBit one : damage) {
            waitFor(victim + " to be rid of " + one).until(one::isGone);
        }
        return pause;
    }

    /**
     * Injects a fault, and a second on another node before the cluster has come to terms with the first. Planned work
     * harms nothing, so the second may then be a grave one, and on any node.
     *
     * @param progress is told of the second
     */
    public void endureTwo(Fault first, ClusterNode victim, Consumer<String> progress) {
        inject(first, victim);
        writer.awaitSent(random.nextInt(3 * recordsPerSecond));
        Fault second = anyOf(Stream.of(Fault.values())
                .filter(first.isPlanned() ? Fault::canInterruptWork : Fault::isHarmless)
                .toList());
        ClusterNode next = anyOf(first.isPlanned() ? cluster.nodes() : cluster.nodesOtherThan(victim));
        progress.accept(second + " on " + next);
        inject(second, next);
        int records = random.nextInt(5 * recordsPerSecond);
        // A producer that reaches no node drops its metadata, and then blocks in send until one is back.
        writer.awaitSent(second.endsEveryNode() ? 0 : records);
        recover();
    }

    /**
     * Judges the history, and deletes the topics. It throws if a workload finds an anomaly, or waits in vain for cleaning.
     *
     * @param progress is told what each workload saw
     */
    public Verdict finish(Consumer<String> progress) {
        writer.finish();
        workloads.forEach(workload -> progress.accept(workload.finish()));
        reader.await(writer.sent());
        reader.close();
        Verdict verdict = writer.readBack();

        cluster.topics().delete(topic);
        return verdict;
    }

    @Override
    public void close() {
        // A test's time limit interrupts it, and Kafka's clients throw when an interrupted thread closes them.
        boolean interrupted = Thread.interrupted();
        // The disks come before the readers, since nothing can end a node that waits for a hung disk.
        List<Runnable> steps = new ArrayList<>(List.of(writer::close, operator::close, cluster::healDisks));
        workloads.forEach(workload -> steps.add(workload::close));
        steps.add(reader::close);
        try {
            runAll(steps);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Each runs though another throws, or a client's threads would outlive the round. */
    private static void runAll(List<Runnable> steps) {
        if (steps.isEmpty()) {
            return;
        }
        try {
            steps.get(0).run();
        } finally {
            runAll(steps.subList(1, steps.size()));
        }
    }

    private List<FlippedBit> inject(Fault fault, ClusterNode victim) {
        return fault.inject(cluster, operator, victim, topics(), random);
    }

    private <T> T anyOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private Path filesOf(ClusterNode node) {
        return node.layout().disk().resolve("topics").resolve(topic);
    }

    private List<String> topics() {
        return Stream.concat(Stream.of(topic), workloads.stream().map(Workload::topic))
                .toList();
    }

    /** Ends every fault, waits until the cluster is whole, and judges what the workloads have seen. */
    public void recover() {
        cluster.heal();
        operator.conclude();
        topics().forEach(cluster.topics()::awaitFullIsr);
        for (ClusterNode node : cluster.nodes()) {
            if (node.layout().voter()) {
                waitFor(node + " to be a voter")
                        .failFast(cluster::requireNoCrash)
                        .until(() -> TidelineDistribution.metric(node, "tideline_voter_seated") == 1);
            }
        }
        audit();
    }

    /** Waits until every client gets on, and judges what the workloads have seen. */
    public void audit() {
        writer.awaitProgress(0);
        workloads.forEach(Workload::audit);
    }
}
