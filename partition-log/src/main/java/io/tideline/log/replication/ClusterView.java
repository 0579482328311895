package io.tideline.log.replication;

import java.util.Map;
import java.util.Set;

/**
 * The nodes that are live in one version of the cluster's metadata.
 *
 * @param liveNodeEpochs by node id. This node is listed only under an epoch that this very process registered.
 * @param stopping those of them that are about to stop
 */
public record ClusterView(long version, Map<Integer, Long> liveNodeEpochs, Set<Integer> stopping) {
    static final ClusterView NONE = new ClusterView(-1, Map.of(), Set.of());

    boolean isLive(int node) {
        return liveNodeEpochs.containsKey(node);
    }

    boolean isLiveAt(int node, long nodeEpoch) {
        Long live = liveNodeEpochs.get(node);
        return live != null && live == nodeEpoch;
    }
}
