package io.tideline.log.replication;

import java.util.Map;

/**
 * The nodes that are live in one version of the cluster's metadata.
 *
 * @param liveNodeEpochs by node id. This node is listed only under an epoch that this very process registered.
 */
public record ClusterView(long version, Map<Integer, Long> liveNodeEpochs) {
    static final ClusterView NONE = new ClusterView(-1, Map.of());

    boolean isLive(int node) {
        return liveNodeEpochs.containsKey(node);
    }

    boolean isLiveAt(int node, long nodeEpoch) {
        Long live = liveNodeEpochs.get(node);
        return live != null && live == nodeEpoch;
    }
}
