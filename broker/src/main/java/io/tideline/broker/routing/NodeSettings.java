package io.tideline.broker.routing;

import io.tideline.metadata.image.LiveSettings;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.topic.AppendRules;
import io.tideline.metadata.topic.TopicConfig;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a node's file and the cluster's live settings together say on this node. Immutable but for a cache, and for any
 * thread.
 */
public final class NodeSettings {
    /** Topics mostly share a few configurations. */
    private static final int MAX_CACHED = 4_096;

    private static final Logger LOG = LoggerFactory.getLogger(NodeSettings.class);

    private final Map<String, String> live;
    private final Map<String, String> overruled;
    private final Map<String, String> topicDefaults;
    private final Map<TopicConfig, AppendRules> appendRules = new ConcurrentHashMap<>();

    NodeSettings(int nodeId, LiveSettings settings, Map<String, String> topicDefaultsInFile) {
        this.live = Map.copyOf(settings.inEffectOn(nodeId));
        this.topicDefaults = Map.copyOf(settings.topicDefaults(nodeId, topicDefaultsInFile));
        this.overruled = new TreeMap<>(settings.madeFor(LiveSettings.CONTROLLERS_FILE));
        overruled
                .entrySet()
                .removeIf(theirs -> topicDefaultsInFile
                        .getOrDefault(theirs.getKey(), theirs.getValue())
                        .equals(theirs.getValue()));
    }

    void warnOfOverruled(@Nullable NodeSettings before) {
        if (!overruled.isEmpty() && (before == null || !before.overruled.equals(overruled))) {
            LOG.warn(
                    "The controller's file says {}, which counts instead of what this node's says. Give all nodes the same",
                    overruled);
        }
    }

    public Map<String, String> live() {
        return live;
    }

    /** What applies to topics that do not say otherwise, by the names of a topic's settings. */
    public Map<String, String> topicDefaults() {
        return topicDefaults;
    }

    public AppendRules appendRules(Topic topic) {
        AppendRules rules = appendRules.get(topic.config());
        if (rules == null) {
            if (appendRules.size() >= MAX_CACHED) {
                appendRules.clear();
            }
            rules = topic.config().appendRules(topicDefaults);
            appendRules.put(topic.config(), rules);
        }
        return rules;
    }
}
