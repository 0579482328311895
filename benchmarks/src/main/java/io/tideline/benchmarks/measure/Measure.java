package io.tideline.benchmarks.measure;

import io.tideline.benchmarks.report.Contender;
import io.tideline.benchmarks.report.Row;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.wire.Requests;
import java.util.List;
import java.util.Optional;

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
}
