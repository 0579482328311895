package io.tideline.integration.conformance;

import io.tideline.harness.cluster.ClusterSpec;

/** The clusters that the conformance tests share. Settings differ from the defaults so that their effect shows. */
final class Clusters {
    static final int DEFAULT_PARTITIONS = 4;
    static final int DEFAULT_REPLICAS = 2;

    static final ClusterSpec THREE_NODES = ClusterSpec.ofNodes(3)
            .with("num.partitions", DEFAULT_PARTITIONS)
            .with("default.replication.factor", DEFAULT_REPLICAS);

    private Clusters() {}
}
