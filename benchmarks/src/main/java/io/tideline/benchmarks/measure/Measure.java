package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Row;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.wire.Requests;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.protocol.Errors;

/** A workload and the rows that it fills. */
public sealed interface Measure permits ClusterMeasure, TestkitStart {
    int NODES = 3;
    int PARTITIONS = 12;

    List<Row> rows();

    /** How the figures were taken, for the reader of the table. */
    String method();

    /** Why this machine cannot run the measure, if it cannot. */
    default Optional<String> obstacle() {
        return Optional.empty();
    }

    default boolean appliesTo(Contender contender) {
        return true;
    }

    /** Creates the topic that workloads have in common, with a replica of each partition on every node. */
    static void createTopic(Cluster cluster, String name) {
        cluster.topics().create(Requests.topic(name, PARTITIONS, NODES));
        cluster.topics().awaitFullIsr(name);
    }

    /** Returns once every node serves its share. The harness's own way would open a connection for each partition. */
    static void createLargeTopic(Cluster cluster, String name, int partitions) {
        requestTopic(cluster.controller(), name, partitions, NODES).maybeThrow();
        LeaderSnapshot.awaitAmong(cluster, cluster.nodes(), name);
    }

    static Errors requestTopic(ClusterNode node, String name, int partitions, int replicas) {
        return Errors.forCode(node.call(
                        Requests.create(Requests.topic(name, partitions, replicas)), 7, CreateTopicsResponseData.class)
                .topics()
                .find(name)
                .errorCode());
    }

    /** For tasks that block, of which the common pool would run only one at a time on two cores. */
    static Executor newThreads(String name) {
        return task -> new Thread(task, name).start();
    }

    static double secondsSince(long nanoTime) {
        return (System.nanoTime() - nanoTime) / 1e9;
    }

    /** For a measure of what nodes do when they are left alone. */
    static void rest(Duration time) {
        CompletableFuture.runAsync(() -> {}, CompletableFuture.delayedExecutor(time.toMillis(), TimeUnit.MILLISECONDS))
                .join();
    }
}
