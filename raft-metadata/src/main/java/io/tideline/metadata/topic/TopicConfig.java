package io.tideline.metadata.topic;

import static java.util.Objects.requireNonNull;

import io.tideline.metadata.records.StoredConfig;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A topic's settings. Immutable, and those that the data path reads are parsed once. */
public final class TopicConfig {
    public static final TopicConfig DEFAULTS = of(Map.of(), OptionalInt.empty());

    private final Map<String, String> overrides;
    private final OptionalInt inheritedMinIsr;
    private final OptionalInt ownMinIsr;
    private final int maxMessageBytes;
    private final boolean logAppendTime;
    private final boolean compacted;

    private TopicConfig(Map<String, String> overrides, OptionalInt inheritedMinIsr) {
        this.overrides = overrides;
        this.inheritedMinIsr = inheritedMinIsr;
        String minIsr = overrides.get(TopicKey.MIN_IN_SYNC_REPLICAS.name());
        this.ownMinIsr = minIsr == null ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(minIsr));
        this.maxMessageBytes = Integer.parseInt(valueOf(TopicKey.MAX_MESSAGE_BYTES));
        this.logAppendTime = valueOf(TopicKey.TIMESTAMP_TYPE).equals("LogAppendTime");
        this.compacted = ValueRule.items(valueOf(TopicKey.CLEANUP_POLICY)).contains("compact");
    }

    /** Why a topic with this many replicas cannot have these settings, if it cannot. */
    public static Optional<Refusal> check(Map<String, @Nullable String> requested, int replicaCount) {
        for (Map.Entry<String, @Nullable String> setting : requested.entrySet()) {
            Optional<String> fault = faultIn(setting.getKey(), setting.getValue(), replicaCount);
            if (fault.isPresent()) {
                return Optional.of(new Refusal(ErrorCode.INVALID_CONFIG, fault.get()));
            }
        }
        return Optional.empty();
    }

    /**
     * Takes settings that have passed {@link #check}.
     *
     * @param inheritedMinIsr the minimum ISR where the settings name none
     */
    public static TopicConfig of(Map<String, ? extends @Nullable String> checked, OptionalInt inheritedMinIsr) {
        Map<String, String> overrides = new HashMap<>();
        checked.forEach(
                (name, value) -> overrides.put(name, requireNonNull(value).strip()));
        return new TopicConfig(Map.copyOf(overrides), inheritedMinIsr);
    }

    public static TopicConfig decode(StoredConfig stored) {
        if (stored.hasInheritedMinIsr()) {
            return of(stored.getOverridesMap(), OptionalInt.of(stored.getInheritedMinIsr()));
        }
        return stored.getOverridesCount() == 0 ? DEFAULTS : of(stored.getOverridesMap(), OptionalInt.empty());
    }

    public StoredConfig encode() {
        StoredConfig.Builder stored = StoredConfig.newBuilder().putAllOverrides(new TreeMap<>(overrides));
        inheritedMinIsr.ifPresent(stored::setInheritedMinIsr);
        return stored.build();
    }

    public int maxMessageBytes() {
        return maxMessageBytes;
    }

    public boolean logAppendTime() {
        return logAppendTime;
    }

    public boolean compacted() {
        return compacted;
    }

    /** {@code nodeDefaults} has what a node's own settings make of those that the topic leaves open, by the topic's names. */
    public TopicCleaning cleaning(Map<String, String> nodeDefaults) {
        ToLongFunction<TopicKey> number = key -> Long.parseLong(valueOf(key, nodeDefaults));
        return new TopicCleaning(
                ValueRule.items(valueOf(TopicKey.CLEANUP_POLICY)).contains("delete"),
                compacted,
                (int) number.applyAsLong(TopicKey.SEGMENT_BYTES),
                number.applyAsLong(TopicKey.SEGMENT_MS),
                number.applyAsLong(TopicKey.RETENTION_MS),
                number.applyAsLong(TopicKey.RETENTION_BYTES),
                number.applyAsLong(TopicKey.DELETE_RETENTION_MS),
                number.applyAsLong(TopicKey.MIN_COMPACTION_LAG_MS),
                number.applyAsLong(TopicKey.MAX_COMPACTION_LAG_MS),
                Double.parseDouble(valueOf(TopicKey.MIN_DIRTY_RATIO, nodeDefaults)));
    }

    public int minInSyncReplicas(int replicaCount) {
        return Math.min(replicaCount, ownMinIsr.orElse(defaultMinIsr(replicaCount)));
    }

    /** Every setting, in order of name. */
    public List<TopicSetting> describe(int replicaCount, Map<String, String> nodeDefaults) {
        List<TopicSetting> settings = new ArrayList<>();
        for (TopicKey key : TopicKey.all()) {
            String defaultValue = key.equals(TopicKey.MIN_IN_SYNC_REPLICAS)
                    ? Integer.toString(defaultMinIsr(replicaCount))
                    : key.defaultValue();
            settings.add(new TopicSetting(
                    key.name(),
                    overrides.getOrDefault(key.name(), nodeDefaults.getOrDefault(key.name(), defaultValue)),
                    defaultValue,
                    overrides.containsKey(key.name()),
                    nodeDefaults.containsKey(key.name()),
                    key.rule().type(),
                    key.documentation()));
        }
        return settings;
    }

    private int defaultMinIsr(int replicaCount) {
        // A majority of two is both, which would make two replicas less available than one.
        return inheritedMinIsr.orElse(replicaCount <= 2 ? 1 : replicaCount / 2 + 1);
    }

    private String valueOf(TopicKey key) {
        return valueOf(key, Map.of());
    }

    private String valueOf(TopicKey key, Map<String, String> nodeDefaults) {
        return overrides.getOrDefault(key.name(), nodeDefaults.getOrDefault(key.name(), key.defaultValue()));
    }

    private static Optional<String> faultIn(String name, @Nullable String value, int replicaCount) {
        TopicKey key = TopicKey.named(name).orElse(null);
        if (key == null) {
            return Optional.of("There is no topic setting %s. The nearest is '%s'."
                    .formatted(UserText.quote(name), TopicKey.nearest(name).name()));
        }
        if (value == null) {
            return Optional.of("Setting '%s' has no value. Give it one, or leave it out.".formatted(name));
        }
        if (value.length() > TopicLimits.MAX_CONFIG_VALUE_CHARS) {
            return Optional.of("The value of '%s' has %s characters. Use at most %s."
                    .formatted(name, value.length(), TopicLimits.MAX_CONFIG_VALUE_CHARS));
        }
        if (!key.rule().allows(value.strip())) {
            return Optional.of("Setting '%s' cannot be %s. It must be %s."
                    .formatted(name, UserText.quote(value), key.rule().expectation()));
        }
        if (key.equals(TopicKey.MIN_IN_SYNC_REPLICAS) && Integer.parseInt(value.strip()) > replicaCount) {
            return Optional.of("Setting '%s' cannot be %s with a replica count of %s. Lower it or add replicas."
                    .formatted(name, UserText.quote(value), replicaCount));
        }
        return Optional.empty();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TopicConfig that
                && overrides.equals(that.overrides)
                && inheritedMinIsr.equals(that.inheritedMinIsr);
    }

    @Override
    public int hashCode() {
        return Objects.hash(overrides, inheritedMinIsr);
    }

    @Override
    public String toString() {
        return new TreeMap<>(overrides).toString();
    }
}
