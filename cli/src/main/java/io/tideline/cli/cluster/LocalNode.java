package io.tideline.cli.cluster;

import io.tideline.broker.config.NodeConfig;

/** One node of a local cluster: its own folder, and what its file said when the cluster started. */
record LocalNode(NodeHome home, NodeConfig config) {

    int id() {
        return config.nodeId();
    }

    boolean isVoter() {
        return config.voters().containsKey(id());
    }
}
