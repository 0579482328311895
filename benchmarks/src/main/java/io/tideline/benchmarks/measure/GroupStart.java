package io.tideline.benchmarks.measure;

import static io.tideline.harness.process.Wait.waitFor;

import io.tideline.benchmarks.report.Row;
import io.tideline.benchmarks.report.RowTarget;
import io.tideline.benchmarks.report.Sample;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.history.BackgroundLoop;
import io.tideline.harness.wire.Requests;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** How long a large group takes to settle when all its members start at once. */
public final class GroupStart implements ClusterMeasure {
    private static final int MEMBERS = 50;

    private static final Row SETTLED = Row.median(MEMBERS + " members settle, s", 2, new RowTarget.Within(5));
    private static final Row REBALANCES = Row.worst("Rebalances until then, worst", 0, new RowTarget.UpTo(3));

    private static final String TOPIC = "group-start";
    private static final int SHARED_PARTITIONS = 2 * MEMBERS;
    private static final int GROUPS = 3;

    /** Longer than the three seconds between the heartbeats by which a member learns of a rebalance. */
    private static final Duration CALM = Duration.ofSeconds(4);

    private record Share(int generation, Set<TopicPartition> partitions, long assignedNanos) {}

    @Override
    public List<Row> rows() {
        return List.of(SETTLED, REBALANCES);
    }

    @Override
    public String method() {
        return ("Group start: %d consumers at their defaults, each on a thread of one JVM, begin to poll a topic of %d "
                        + "partitions at the same moment. The time runs until the last has its share of a generation that includes "
                        + "them all and then lasts for %d s. That generation's number is the count of rebalances. A run has %d such "
                        + "groups, and none is the cluster's first.")
                .formatted(MEMBERS, SHARED_PARTITIONS, CALM.toSeconds(), GROUPS);
    }

    @Override
    public List<Sample> run(Cluster cluster) {
        FirstRecord.runFirstGroup(cluster);
        cluster.topics().create(Requests.topic(TOPIC, SHARED_PARTITIONS, NODES));
        cluster.topics().awaitFullIsr(TOPIC);
        return IntStream.range(0, GROUPS)
                .mapToObj(group -> startTogether(cluster, "crowd-" + group))
                .flatMap(List::stream)
                .toList();
    }

    private static List<Sample> startTogether(Cluster cluster, String group) {
        Map<Integer, Share> shares = new ConcurrentHashMap<>();
        CompletableFuture<Void> go = new CompletableFuture<>();
        List<BackgroundLoop> members = new ArrayList<>();
        try {
            for (int member = 0; member < MEMBERS; member++) {
                Consumer<byte[], byte[]> consumer = subscribe(cluster, group, member, shares);
                members.add(new BackgroundLoop(
                        "member-" + member,
                        Duration.ZERO,
                        () -> {
                            go.join();
                            consumer.poll(Duration.ofSeconds(1));
                        },
                        consumer::close));
            }
            long startNanos = System.nanoTime();
            go.complete(null);
            List<Share> settled = waitFor(group + " to settle")
                    .failFast(() -> members.forEach(BackgroundLoop::requireNoFailure))
                    .until(() -> List.copyOf(shares.values()), GroupStart::isSettled);
            return List.of(
                    SETTLED.sample((lastAssignedNanos(settled) - startNanos) / 1e9),
                    REBALANCES.sample(settled.get(0).generation()));
        } finally {
            go.complete(null);
            members.forEach(BackgroundLoop::stop);
            members.forEach(BackgroundLoop::close);
        }
    }

    private static Consumer<byte[], byte[]> subscribe(
            Cluster cluster, String group, int member, Map<Integer, Share> shares) {
        Map<String, Object> config = Map.of(
                ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG,
                cluster.bootstrapServers(),
                ConsumerConfig.GROUP_ID_CONFIG,
                group);
        Consumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        consumer.subscribe(List.of(TOPIC), new ConsumerRebalanceListener() {
            @Override
            public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
                shares.remove(member);
            }

            @Override
            public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
                shares.put(
                        member,
                        new Share(consumer.groupMetadata().generationId(), Set.copyOf(partitions), System.nanoTime()));
            }
        });
        return consumer;
    }

    private static boolean isSettled(List<Share> shares) {
        List<TopicPartition> owned =
                shares.stream().flatMap(share -> share.partitions().stream()).toList();
        return shares.size() == MEMBERS
                && shares.stream().map(Share::generation).distinct().count() == 1
                && owned.size() == SHARED_PARTITIONS
                && Set.copyOf(owned).size() == SHARED_PARTITIONS
                && System.nanoTime() - lastAssignedNanos(shares) > CALM.toNanos();
    }

    private static long lastAssignedNanos(List<Share> shares) {
        return shares.stream().mapToLong(Share::assignedNanos).max().orElseThrow();
    }
}
