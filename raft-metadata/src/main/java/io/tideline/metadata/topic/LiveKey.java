package io.tideline.metadata.topic;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.text.UserText;
import io.tideline.protocol.version.Feature;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A dynamic broker config: a node setting that can be changed while the cluster runs. */
public final class LiveKey {
    public static final String LEADER_REBALANCE = "auto.leader.rebalance.enable";
    public static final String REPLICA_REBALANCE = "auto.replica.rebalance.enable";
    public static final String CATCH_UP_RATE = "leader.replication.throttled.rate";

    public static final String MAX_CONNECTIONS = "max.connections";
    public static final String MAX_CONNECTIONS_PER_IP = "max.connections.per.ip";
    public static final String MAX_CONNECTIONS_OVERRIDES = "max.connections.per.ip.overrides";
    public static final String MAX_CONNECTION_RATE = "max.connection.creation.rate";

    /** Those that stand in for a topic's setting where the topic makes none. */
    private static final Map<String, TopicKey> TOPIC_DEFAULTS = TopicKey.all().stream()
            .filter(key -> key.nodeName() != null)
            .collect(Collectors.toUnmodifiableMap(key -> Objects.requireNonNull(key.nodeName()), key -> key));

    /** The last two change nothing, but Kafka's reassignment tool sets and clears them. */
    private static final Map<String, ValueRule> OTHERS = Map.of(
            LEADER_REBALANCE,
            ValueRule.flag(),
            REPLICA_REBALANCE,
            ValueRule.flag(),
            CATCH_UP_RATE,
            ValueRule.longFrom(1),
            MAX_CONNECTIONS,
            ValueRule.intFrom(1),
            MAX_CONNECTIONS_PER_IP,
            ValueRule.intFrom(1),
            MAX_CONNECTIONS_OVERRIDES,
            ValueRule.countsByAddress(),
            MAX_CONNECTION_RATE,
            ValueRule.intFrom(1),
            "follower.replication.throttled.rate",
            ValueRule.longFrom(0),
            "replica.alter.log.dirs.io.max.bytes.per.second",
            ValueRule.longFrom(0));

    /** Whichever node is the controller acts on these. */
    private static final Set<String> CLUSTER_WIDE = Set.of(LEADER_REBALANCE, REPLICA_REBALANCE);

    /** The only ones that 0.1.0 acts on. */
    private static final Set<String> OF_VERSION_1 = Set.of(
            LEADER_REBALANCE,
            REPLICA_REBALANCE,
            CATCH_UP_RATE,
            "follower.replication.throttled.rate",
            "replica.alter.log.dirs.io.max.bytes.per.second",
            "log.retention.ms",
            "log.retention.bytes",
            "log.segment.bytes",
            "log.roll.ms",
            "log.cleaner.delete.retention.ms",
            "log.cleaner.min.compaction.lag.ms",
            "log.cleaner.max.compaction.lag.ms",
            "log.cleaner.min.cleanable.ratio");

    private LiveKey() {}

    /** The features that settings of these names need. */
    public static Stream<Feature> featuresOf(Stream<String> names) {
        return names.filter(name -> !OF_VERSION_1.contains(name)).map(name -> Feature.MORE_LIVE_SETTINGS);
    }

    public static List<String> names() {
        return Stream.concat(TOPIC_DEFAULTS.keySet().stream(), OTHERS.keySet().stream())
                .sorted()
                .toList();
    }

    public static boolean exists(String name) {
        return TOPIC_DEFAULTS.containsKey(name) || OTHERS.containsKey(name);
    }

    /** The error is the one that Kafka gives for a broker's setting, which is not the one for a topic's. */
    public static Optional<Refusal> check(Map<String, @Nullable String> settings, boolean forEveryNode) {
        return settings.entrySet().stream()
                .flatMap(setting -> faultIn(setting.getKey(), setting.getValue(), forEveryNode).stream())
                .findFirst()
                .map(fault -> new Refusal(ErrorCode.INVALID_REQUEST, fault));
    }

    /** What some of these settings make of topics' settings, by the topics' names for them. */
    public static Map<String, String> topicDefaults(Map<String, String> settings) {
        Map<String, String> defaults = new HashMap<>();
        settings.forEach((name, value) ->
                Optional.ofNullable(TOPIC_DEFAULTS.get(name)).ifPresent(key -> defaults.put(key.name(), value)));
        return defaults;
    }

    private static Optional<String> faultIn(String name, @Nullable String value, boolean forEveryNode) {
        TopicKey topicKey = TOPIC_DEFAULTS.get(name);
        ValueRule rule = topicKey == null ? OTHERS.get(name) : topicKey.rule();
        if (rule == null && TopicKey.named(name).map(TopicKey::nodeName).isPresent()) {
            return Optional.of("Setting '%s' is a topic's. Its default for all topics is '%s'."
                    .formatted(name, TopicKey.named(name).orElseThrow().nodeName()));
        }
        if (rule == null) {
            return Optional.of(
                    "Setting %s cannot be changed while a node runs. If it exists, set it in the node's file and restart."
                            .formatted(UserText.quote(name)));
        }
        if (!forEveryNode && (CLUSTER_WIDE.contains(name) || (topicKey != null && topicKey.isClusterWide()))) {
            return Optional.of(
                    "Setting '%s' applies to the whole cluster. Set it as the default of all brokers.".formatted(name));
        }
        return rule.faultIn(name, value);
    }
}
