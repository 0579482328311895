package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.LiveSettings;
import io.tideline.metadata.topic.LiveKey;
import java.util.Map;

/**
 * The settings in a node's file that apply only while that node is the controller.
 *
 * @param returnLeaders whether leaderships return to the preferred replicas automatically
 * @param balanceReplicas whether replicas are moved to new nodes automatically
 * @param topicDefaults those that must be the same on all nodes, which the controller publishes
 */
public record ControllerSettings(boolean returnLeaders, boolean balanceReplicas, Map<String, String> topicDefaults) {
    public static final ControllerSettings ON = new ControllerSettings(true, true, Map.of());

    /** These settings, overridden by the cluster's dynamic ones. */
    public ControllerSettings under(ClusterImage image) {
        Map<String, String> live = image.settings().madeFor(LiveSettings.EVERY_NODE);
        return new ControllerSettings(
                Boolean.parseBoolean(live.getOrDefault(LiveKey.LEADER_REBALANCE, Boolean.toString(returnLeaders))),
                Boolean.parseBoolean(live.getOrDefault(LiveKey.REPLICA_REBALANCE, Boolean.toString(balanceReplicas))),
                topicDefaults);
    }
}
