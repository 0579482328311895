package io.tideline.broker.config;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.topic.LiveKey;
import io.tideline.metadata.topic.TopicConfig;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A node's settings as DescribeConfigs needs them. */
public final class NodeDescription {
    private final NodeConfig config;
    private final SettingValues values;
    private final SortedAssignments sorted;

    NodeDescription(NodeConfig config, SettingValues values, SortedAssignments sorted) {
        this.config = config;
        this.values = values;
        this.sorted = sorted;
    }

    /** Every setting of Tideline's and of Kafka's, whether or not it was set. */
    public List<DescribedSetting> settings() {
        return Stream.concat(
                        Settings.all().stream().map(values::describe),
                        KafkaCatalog.all().stream()
                                .filter(key -> !Settings.defines(key.name()))
                                .map(key -> KafkaKeys.describe(
                                        key,
                                        sorted.settings.getOrDefault(key.name(), sorted.withoutEffect.get(key.name())),
                                        values)))
                .toList();
    }

    /** The defaults that follow from the cluster, the machine and other settings, by name. */
    public Map<String, String> derivedDefaults(ClusterImage image) {
        int usualReplicas = Math.min(3, image.nodes().size());
        ConnectionLimits connections =
                config.listenerLimits().connections().under(image.settings().inEffectOn(config.nodeId()));
        Map<String, String> derived = new HashMap<>();
        Stream.of(Settings.DEFAULT_REPLICATION_FACTOR, Settings.OFFSETS_REPLICAS, Settings.TRANSACTION_REPLICAS)
                .forEach(setting -> derived.put(setting.name(), Integer.toString(usualReplicas)));
        derived.put(
                "min.insync.replicas",
                Integer.toString(
                        TopicConfig.majorityOf(config.defaultReplicationFactor().orElse(usualReplicas))));
        derived.put(
                Settings.TRANSACTION_MIN_ISR.name(),
                Integer.toString(TopicConfig.DEFAULTS.minInSyncReplicas(
                        config.transactionTopicReplicas().orElse(usualReplicas),
                        image.settings().clusterDefaults())));
        derived.put(Settings.CLUSTER_ID.name(), image.clusterId());
        if (!connections.total().isSet()) {
            derived.put(LiveKey.MAX_CONNECTIONS, Integer.toString(connections.maxTotal()));
        }
        if (!connections.perAddress().isSet()) {
            derived.put(LiveKey.MAX_CONNECTIONS_PER_IP, Integer.toString(connections.maxPerAddress()));
        }
        derived.put(LiveKey.MAX_CONNECTIONS_OVERRIDES, "");
        derived.put(
                SecuritySettings.AUTHORIZER.name(), config.access().enforced() ? SecuritySyntax.KAFKAS_AUTHORIZER : "");
        derived.put(
                SecuritySettings.MECHANISMS.name(),
                config.listeners().stream()
                        .flatMap(listener -> listener.mechanisms().stream())
                        .distinct()
                        .collect(Collectors.joining(",")));
        derived.put(
                SecuritySettings.PROTOCOLS.name(),
                Stream.of(ListenerSecurity.values()).map(one -> one + ":" + one).collect(Collectors.joining(",")));
        derived.put(
                SecuritySettings.HTTP_TLS.name(), Boolean.toString(config.http().tls() != null));
        return derived;
    }

    /** A setting's synonyms, including itself, in order of precedence. */
    public static List<String> synonymsOf(String name) {
        return TopicDefaultSettings.synonymsOf(name);
    }
}
