package io.tideline.broker.api.config;

import io.tideline.broker.config.DescribedSetting;
import io.tideline.broker.config.NodeConfig;
import io.tideline.broker.config.NodeDescription;
import io.tideline.broker.config.SettingType;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.LiveSettings;
import io.tideline.metadata.topic.LiveKey;
import io.tideline.metadata.topic.TopicConfig;
import io.tideline.metadata.topic.TopicKey;
import io.tideline.metadata.topic.TopicSetting;
import io.tideline.protocol.message.DescribeConfigsResponse.DescribeConfigsSynonym;
import io.tideline.protocol.version.Feature;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Works out the value in effect of each setting of a topic or of this node, and where it comes from. For any thread. */
public final class SettingSources {
    private final Supplier<ClusterImage> images;
    private final NodeConfig config;

    /** Made at the first request, which a node's start need not wait for. */
    private volatile @Nullable Map<String, DescribedSetting> described;

    public SettingSources(Supplier<ClusterImage> images, NodeConfig config) {
        this.images = images;
        this.config = config;
    }

    public List<ConfigEntry> ofTopic(TopicConfig topic, int replicaCount) {
        LiveSettings live = images.get().settings();
        return topic.describe(replicaCount, live.topicDefaults(config.nodeId(), config.topicDefaults())).stream()
                .map(setting -> {
                    List<DescribeConfigsSynonym> synonyms = new ArrayList<>();
                    add(synonyms, setting.name(), topic.overrides().get(setting.name()), ConfigSource.TOPIC);
                    addDefaults(synonyms, setting, live);
                    return new ConfigEntry(
                            setting.name(),
                            setting.value(),
                            sourceOf(synonyms),
                            synonyms,
                            setting.key().rule().type().code(),
                            false,
                            setting.key().description());
                })
                .toList();
    }

    List<ConfigEntry> ofNode() {
        ClusterImage image = images.get();
        LiveSettings live = image.settings();
        Map<String, String> defaults = live.topicDefaults(config.nodeId(), config.topicDefaults());
        Map<String, String> inEffect = live.inEffectOn(config.nodeId());
        Map<String, String> derived = config.description().derivedDefaults(image);
        List<ConfigEntry> shown = new ArrayList<>();
        for (DescribedSetting setting : described().values()) {
            String name = setting.name();
            List<DescribeConfigsSynonym> synonyms = synonymsOf(name, live, derived);
            String own = setting.setInFile() && !isClusterWide(name)
                    ? setting.value()
                    : derived.getOrDefault(name, setting.setInFile() ? setting.defaultValue() : setting.value());
            String value = TopicKey.withNodeName(name)
                    .map(key -> defaults.getOrDefault(key.name(), own == null ? key.defaultValue() : own))
                    .orElse(inEffect.getOrDefault(name, own));
            shown.add(new ConfigEntry(
                    name,
                    value,
                    sourceOf(synonyms),
                    synonyms,
                    setting.type().id(),
                    !LiveKey.exists(name),
                    setting.doc()));
        }
        inEffect.keySet().stream()
                .filter(name -> !described().containsKey(name))
                .forEach(name -> shown.add(onlyLive(name, synonymsOf(name, live, derived))));
        return shown;
    }

    /** Those that have been made on all nodes at once. */
    List<ConfigEntry> ofEveryNode() {
        return new TreeMap<>(images.get().settings().madeFor(LiveSettings.EVERY_NODE))
                .entrySet().stream()
                        .map(made -> onlyLive(
                                made.getKey(),
                                List.of(new DescribeConfigsSynonym(
                                        made.getKey(), made.getValue(), ConfigSource.LIVE_ON_EVERY_NODE.code()))))
                        .toList();
    }

    private ConfigEntry onlyLive(String name, List<DescribeConfigsSynonym> synonyms) {
        DescribedSetting known = described().get(name);
        return new ConfigEntry(
                name,
                synonyms.get(0).value(),
                sourceOf(synonyms),
                synonyms,
                (known == null ? SettingType.LONG : known.type()).id(),
                false,
                known == null ? "No effect. Kafka's reassignment tool sets it." : known.doc());
    }

    private void addDefaults(List<DescribeConfigsSynonym> synonyms, TopicSetting setting, LiveSettings live) {
        String name = setting.key().nodeName();
        if (name != null && !setting.key().isClusterWide()) {
            synonyms.addAll(synonymsOf(name, live, Map.of()));
        } else if (name != null) {
            // This node's file counts only while it is the controller, and a topic may have kept that of the node that
            // made it.
            String shared = live.madeFor(LiveSettings.EVERY_NODE).get(name);
            String kept = setting.setOnNode() && !setting.setOnTopic() && shared == null ? setting.value() : null;
            add(synonyms, name, shared, ConfigSource.LIVE_ON_EVERY_NODE);
            add(
                    synonyms,
                    name,
                    live.madeFor(LiveSettings.CONTROLLERS_FILE).getOrDefault(name, kept),
                    ConfigSource.NODE_FILE);
            add(synonyms, name, setting.defaultValue(), ConfigSource.DEFAULT);
        }
    }

    private List<DescribeConfigsSynonym> synonymsOf(String name, LiveSettings live, Map<String, String> derived) {
        List<DescribeConfigsSynonym> synonyms = new ArrayList<>();
        List<String> names = NodeDescription.synonymsOf(name);
        List<DescribedSetting> settings =
                names.stream().map(described()::get).filter(Objects::nonNull).toList();
        names.forEach(one -> add(synonyms, one, live.madeFor(config.nodeId()).get(one), ConfigSource.LIVE_ON_NODE));
        names.forEach(one ->
                add(synonyms, one, live.madeFor(LiveSettings.EVERY_NODE).get(one), ConfigSource.LIVE_ON_EVERY_NODE));
        add(synonyms, name, live.madeFor(LiveSettings.CONTROLLERS_FILE).get(name), ConfigSource.NODE_FILE);
        settings.stream()
                .filter(one -> one.setInFile() && !isClusterWide(name))
                .forEach(one -> synonyms.add(
                        new DescribeConfigsSynonym(one.name(), one.value(), ConfigSource.NODE_FILE.code())));
        settings.forEach(one ->
                add(synonyms, one.name(), derived.getOrDefault(one.name(), one.defaultValue()), ConfigSource.DEFAULT));
        return synonyms;
    }

    /** Whether the controller's file counts for it, and not this node's. */
    private boolean isClusterWide(String name) {
        return images.get().clusterVersion().has(Feature.CONTROLLERS_DEFAULTS)
                && TopicKey.withNodeName(name).filter(TopicKey::isClusterWide).isPresent();
    }

    private Map<String, DescribedSetting> described() {
        Map<String, DescribedSetting> known = described;
        if (known == null) {
            known = config.description().settings().stream()
                    .collect(Collectors.toMap(DescribedSetting::name, one -> one, (one, other) -> one, TreeMap::new));
            described = known;
        }
        return known;
    }

    private static void add(
            List<DescribeConfigsSynonym> synonyms, String name, @Nullable String value, ConfigSource source) {
        if (value != null) {
            synonyms.add(new DescribeConfigsSynonym(name, value, source.code()));
        }
    }

    private static byte sourceOf(List<DescribeConfigsSynonym> synonyms) {
        return synonyms.isEmpty()
                ? ConfigSource.DEFAULT.code()
                : synonyms.get(0).source();
    }
}
