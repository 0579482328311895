package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.LiveSettings;
import io.tideline.metadata.topic.LiveKey;
import java.util.Map;

/**
 * What a node's file says that counts only while that node is the controller.
 *
 * @param returnLeaders whether leaderships return to their first replicas by themselves
 * @param balanceReplicas whether new nodes are given their share
 * @param topicDefaults those that must be the same on all nodes, which the controller publishes
 */
public record ControllerSettings(boolean returnLeaders, boolean balanceReplicas, Map<String, String> topicDefaults) {
    public static final ControllerSettings ON = new ControllerSettings(true, true, Map.of());

    /** These, as far as the cluster's settings do not say otherwise. */
    public ControllerSettings under(ClusterImage image) {
        Map<String, String> live = image.settings().madeFor(LiveSettings.EVERY_NODE);
        return new ControllerSettings(
                Boolean.parseBoolean(live.getOrDefault(LiveKey.LEADER_REBALANCE, Boolean.toString(returnLeaders))),
                Boolean.parseBoolean(live.getOrDefault(LiveKey.REPLICA_REBALANCE, Boolean.toString(balanceReplicas))),
                topicDefaults);
    }
}
