package io.tideline.metadata.image;

import io.tideline.metadata.records.SettingsRecord;
import io.tideline.metadata.topic.LiveKey;
import io.tideline.metadata.topic.TopicKey;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.pcollections.PSortedMap;
import org.pcollections.TreePMap;

/**
 * The dynamic broker configs, by node id: node settings that were made while the cluster runs. They override the nodes'
 * files. Immutable.
 */
public record LiveSettings(PSortedMap<Integer, Map<String, String>> byNode) {
    /** The pseudo node id of settings that apply to every node. */
    public static final int EVERY_NODE = -1;

    /**
     * The pseudo node id under which the hold on upgrades is stored. Releases that know of no hold keep it, and show it
     * to no client.
     */
    public static final int UPGRADE = -2;

    /**
     * The pseudo node id under which the controller publishes those defaults of its file that must be the same on all
     * nodes.
     */
    public static final int CONTROLLERS_FILE = -3;

    static final LiveSettings NONE = new LiveSettings(TreePMap.empty());

    /** The settings stored under exactly this id. */
    public Map<String, String> madeFor(int nodeId) {
        return byNode.getOrDefault(nodeId, Map.of());
    }

    /** A node's own settings, laid over the cluster-wide ones. */
    public Map<String, String> inEffectOn(int nodeId) {
        Map<String, String> settings = new HashMap<>(madeFor(EVERY_NODE));
        settings.putAll(madeFor(nodeId));
        return settings;
    }

    /** What applies on a node to topics that do not say otherwise, by the names of a topic's settings. */
    public Map<String, String> topicDefaults(int nodeId, Map<String, String> fromFile) {
        Map<String, String> defaults = new HashMap<>(fromFile);
        defaults.keySet().removeIf(name -> TopicKey.named(name).orElseThrow().isClusterWide());
        defaults.putAll(clusterDefaults());
        defaults.putAll(LiveKey.topicDefaults(madeFor(nodeId)));
        return defaults;
    }

    /** The topic defaults that are the same on all nodes. */
    public Map<String, String> clusterDefaults() {
        if (byNode.isEmpty()) {
            return Map.of();
        }
        Map<String, String> defaults = LiveKey.topicDefaults(madeFor(CONTROLLERS_FILE));
        defaults.putAll(LiveKey.topicDefaults(madeFor(EVERY_NODE)));
        return defaults;
    }

    /** Whether an operator has stopped upgrades from being finalized automatically. */
    public boolean holdsUpgrades() {
        return !madeFor(UPGRADE).isEmpty();
    }

    public static SettingsRecord encodeUpgradeHold(boolean held) {
        return encode(UPGRADE, held ? Map.of("upgrade.held", "true") : Map.of());
    }

    LiveSettings with(SettingsRecord record) {
        return new LiveSettings(
                record.getSettingsCount() == 0
                        ? byNode.minus(record.getNodeId())
                        : byNode.plus(record.getNodeId(), Map.copyOf(record.getSettingsMap())));
    }

    public static SettingsRecord encode(int nodeId, Map<String, String> settings) {
        return SettingsRecord.newBuilder()
                .setNodeId(nodeId)
                .putAllSettings(new TreeMap<>(settings))
                .build();
    }
}
