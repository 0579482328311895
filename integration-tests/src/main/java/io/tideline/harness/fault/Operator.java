package io.tideline.harness.fault;

import static io.tideline.harness.process.Wait.waitFor;
import static java.util.stream.Collectors.toMap;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.wire.DutyChange;
import io.tideline.harness.wire.WireConnection;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletionException;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.NoReassignmentInProgressException;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.protocol.Errors;

/**
 * Planned work on a cluster. Each piece is begun while the cluster is whole and stays under way until {@link #conclude},
 * so that a fault can strike in between. For one thread.
 */
final class Operator implements AutoCloseable {
    private static final int FEWEST_REPLICAS = 3;

    /** Slow enough that most moves are still copying when a fault comes. */
    private static final String CATCH_UP_BYTES_PER_SECOND = "100000";

    private final Cluster cluster;
    private final Admin admin;

    /** What is left to do, with the next step first. */
    private final Deque<Runnable> conclusion = new ArrayDeque<>();

    Operator(Cluster cluster) {
        this.cluster = cluster;
        this.admin = Admin.create(Map.of(
                AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG,
                cluster.bootstrapServers(),
                AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG,
                10_000));
    }

    /** Sends every partition to three or more nodes at random. With no spare node that only changes their order. */
    void move(List<String> topics, boolean cancel, Random random) {
        Map<TopicPartition, List<Integer>> origins = plan(topics, replicas -> replicas);
        Map<TopicPartition, List<Integer>> targets = plan(topics, replicas -> anyReplicas(random));
        conclusion.push(() -> awaitMoves(cancel ? origins : targets, targets));
        setUntilConcluded("leader.replication.throttled.rate", CATCH_UP_BYTES_PER_SECOND);
        reassign(targets);
        if (cancel) {
            conclusion.push(() -> {
                for (TopicPartition partition : origins.keySet()) {
                    if (cancelMove(partition)) {
                        targets.put(partition, origins.getOrDefault(partition, List.of()));
                    }
                }
            });
        }
    }

    /** Puts another replica of every partition first, and asks for it to lead. */
    void electOthers(List<String> topics) {
        setUntilConcluded("auto.leader.rebalance.enable", "false");
        Map<TopicPartition, List<Integer>> targets = plan(topics, replicas -> {
            List<Integer> rotated = new ArrayList<>(replicas);
            Collections.rotate(rotated, 1);
            return rotated;
        });
        reassign(targets);
        awaitMoves(targets, targets);
        // A node that has just repaired its files, or has just failed, may be refused for a while.
        waitFor("the first replicas to lead").until(() -> {
            join(admin.electLeaders(ElectionType.PREFERRED, targets.keySet()).partitions());
            return partitions(topics).values().stream()
                    .allMatch(now -> now.leaderId() == now.replicaNodes().get(0));
        });
    }

    void maintain(ClusterNode node, List<String> topics) {
        conclusion.push(() -> setDuty(node, "NORMAL"));
        setDuty(node, "MAINTENANCE");
        waitFor(node + " to lead nothing")
                .until(() -> partitions(topics).values().stream().noneMatch(now -> now.leaderId() == node.id()));
    }

    /** Sees the work through, and throws if it does not end as it was asked to. Every node must be running. */
    void conclude() {
        while (!conclusion.isEmpty()) {
            conclusion.pop().run();
        }
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }

    private List<Integer> anyReplicas(Random random) {
        List<Integer> nodes =
                new ArrayList<>(cluster.nodes().stream().map(ClusterNode::id).toList());
        Collections.shuffle(nodes, random);
        int count = random.nextInt(4) == 0 ? nodes.size() : FEWEST_REPLICAS;
        return List.copyOf(nodes.subList(0, count));
    }

    private Map<TopicPartition, List<Integer>> plan(List<String> topics, UnaryOperator<List<Integer>> change) {
        Map<TopicPartition, List<Integer>> plan = new LinkedHashMap<>();
        partitions(topics).forEach((partition, now) -> plan.put(partition, change.apply(now.replicaNodes())));
        return plan;
    }

    private Map<TopicPartition, MetadataResponsePartition> partitions(List<String> topics) {
        Map<TopicPartition, MetadataResponsePartition> all = new LinkedHashMap<>();
        for (String topic : topics) {
            cluster.topics()
                    .partitions(topic)
                    .forEach(now -> all.put(new TopicPartition(topic, now.partitionIndex()), now));
        }
        return all;
    }

    private void reassign(Map<TopicPartition, List<Integer>> targets) {
        join(admin.alterPartitionReassignments(targets.entrySet().stream()
                        .collect(toMap(
                                Map.Entry::getKey, move -> Optional.of(new NewPartitionReassignment(move.getValue())))))
                .all());
    }

    /** False if the move was over, which it also is if the client had to ask twice. */
    private boolean cancelMove(TopicPartition partition) {
        try {
            join(admin.alterPartitionReassignments(Map.of(partition, Optional.empty()))
                    .all());
            return true;
        } catch (CompletionException e) {
            if (e.getCause() instanceof NoReassignmentInProgressException) {
                return false;
            }
            throw e;
        }
    }

    /** Until no move is left, and each partition is where one of the two plans has it. */
    private void awaitMoves(Map<TopicPartition, List<Integer>> one, Map<TopicPartition, List<Integer>> other) {
        List<String> topics =
                one.keySet().stream().map(TopicPartition::topic).distinct().toList();
        waitFor("the moves to end")
                .failFast(cluster::requireNoCrash)
                .until(() -> join(admin.listPartitionReassignments().reassignments()), Map::isEmpty);
        waitFor("the replicas to be as planned")
                .until(
                        () -> plan(topics, replicas -> replicas).entrySet().stream()
                                .filter(now -> !now.getValue().equals(one.get(now.getKey()))
                                        && !now.getValue().equals(other.get(now.getKey())))
                                .toList(),
                        List::isEmpty);
    }

    private void setUntilConcluded(String name, String value) {
        conclusion.push(() -> configure(name, value, AlterConfigOp.OpType.DELETE));
        configure(name, value, AlterConfigOp.OpType.SET);
    }

    private void configure(String name, String value, AlterConfigOp.OpType how) {
        join(admin.incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.BROKER, ""),
                        List.of(new AlterConfigOp(new ConfigEntry(name, value), how))))
                .all());
    }

    private static void setDuty(ClusterNode node, String duty) {
        try (WireConnection connection = node.connect()) {
            Errors error = new DutyChange(node.id(), duty).sendOn(connection);
            error.maybeThrow();
        }
    }

    private static <T> T join(KafkaFuture<T> future) {
        return future.toCompletionStage().toCompletableFuture().join();
    }
}
