package io.tideline.metadata.topic;

import static java.util.Objects.requireNonNull;

import io.tideline.metadata.records.StoredConfig;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.text.UserText;
import io.tideline.protocol.version.Feature;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A topic's settings. Immutable.
 *
 * <p>Where a method takes {@code defaults}, those are what applies to topics that do not say otherwise, by the topics' names. */
public final class TopicConfig {
    public static final TopicConfig DEFAULTS = of(Map.of(), OptionalInt.empty());

    private final Map<String, String> overrides;
    private final OptionalInt inheritedMinIsr;
    private final boolean defaultReplicas;
    private final OptionalInt ownMinIsr;

    private TopicConfig(Map<String, String> overrides, OptionalInt inheritedMinIsr, boolean defaultReplicas) {
        this.defaultReplicas = defaultReplicas;
        this.overrides = overrides;
        this.inheritedMinIsr = inheritedMinIsr;
        String minIsr = overrides.get(TopicKey.MIN_IN_SYNC_REPLICAS.name());
        this.ownMinIsr = minIsr == null ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(minIsr));
    }

    /** Why a topic with this many replicas cannot have these settings, if it cannot. */
    public static Optional<Refusal> check(Map<String, @Nullable String> requested, int replicaCount) {
        return DEFAULTS.checkChange(requested, replicaCount, Map.of());
    }

    /** The same in place of this one's. What an earlier release took and this one would not may stay, so that the rest can change. */
    public Optional<Refusal> checkChange(
            Map<String, @Nullable String> requested, int replicaCount, Map<String, String> defaults) {
        return requested.entrySet().stream()
                .filter(setting ->
                        setting.getValue() == null || !setting.getValue().equals(overrides.get(setting.getKey())))
                .flatMap(setting -> faultIn(setting.getKey(), setting.getValue(), replicaCount).stream())
                .findFirst()
                .or(() -> withOverrides(requested)
                        .faultInLags(defaults)
                        .filter(fault -> !faultInLags(defaults).equals(Optional.of(fault))))
                .map(fault -> new Refusal(ErrorCode.INVALID_CONFIG, fault));
    }

    /** A sentence that says why compaction could not keep both of its lags, if it could not. */
    public Optional<String> faultInLags(Map<String, String> defaults) {
        TopicCleaning cleaning = cleaning(defaults);
        return cleaning.minLagMillis() <= cleaning.maxLagMillis()
                ? Optional.empty()
                : Optional.of(
                        "The minimum compaction lag of %d ms is above the maximum of %d ms. Lower the one or raise the other."
                                .formatted(cleaning.minLagMillis(), cleaning.maxLagMillis()));
    }

    /**
     * Takes settings that have passed {@link #check}.
     *
     * @param inheritedMinIsr the minimum ISR where neither the settings nor the defaults name one
     */
    public static TopicConfig of(Map<String, ? extends @Nullable String> checked, OptionalInt inheritedMinIsr) {
        Map<String, String> overrides = new HashMap<>();
        checked.forEach(
                (name, value) -> overrides.put(name, requireNonNull(value).strip()));
        return new TopicConfig(Map.copyOf(overrides), inheritedMinIsr, false);
    }

    /** For a node's own settings, in which a minimum ISR is a number. */
    public static Map<String, @Nullable String> withMinimumAtMost(
            Map<String, @Nullable String> settings, int replicaCount) {
        Map<String, @Nullable String> capped = new HashMap<>(settings);
        String minimum = settings.get(TopicKey.MIN_IN_SYNC_REPLICAS.name());
        if (minimum != null) {
            capped.put(
                    TopicKey.MIN_IN_SYNC_REPLICAS.name(),
                    Integer.toString(Math.min(Integer.parseInt(minimum), replicaCount)));
        }
        return capped;
    }

    /** The features that settings of these names need. */
    public static Stream<Feature> featuresOf(Stream<String> names) {
        return names.flatMap(name -> TopicKey.named(name).flatMap(TopicKey::feature).stream());
    }

    public static TopicConfig decode(StoredConfig stored) {
        if (stored.equals(StoredConfig.getDefaultInstance())) {
            return DEFAULTS;
        }
        return new TopicConfig(
                Map.copyOf(stored.getOverridesMap()),
                stored.hasInheritedMinIsr() ? OptionalInt.of(stored.getInheritedMinIsr()) : OptionalInt.empty(),
                stored.getDefaultReplicas());
    }

    /** The same with other settings of the topic's own, which have passed {@link #check}. */
    public TopicConfig withOverrides(Map<String, ? extends @Nullable String> checked) {
        return new TopicConfig(of(checked, inheritedMinIsr).overrides, inheritedMinIsr, defaultReplicas);
    }

    public TopicConfig withDefaultReplicas() {
        return new TopicConfig(overrides, inheritedMinIsr, true);
    }

    /** The settings that the topic makes itself. */
    public Map<String, String> overrides() {
        return overrides;
    }

    /** Whether nobody named the topic's replica count, so that it grows with the cluster. */
    public boolean hasDefaultReplicas() {
        return defaultReplicas;
    }

    public boolean uncleanElection(Map<String, String> defaults) {
        return Boolean.parseBoolean(valueOf(TopicKey.UNCLEAN_ELECTION, defaults));
    }

    /** The minimum ISR that the topic sets itself, if it does. */
    public OptionalInt ownMinIsr() {
        return ownMinIsr;
    }

    /** The value that a list setting has with an item added or taken out; empty if the setting is not a list. */
    public static Optional<String> editList(String name, @Nullable String current, String items, boolean append) {
        return TopicKey.named(name)
                .or(() -> TopicKey.withNodeName(name))
                .filter(key -> key.rule().type() == TopicSetting.Type.LIST)
                .map(key -> {
                    Set<String> edited =
                            new LinkedHashSet<>(ValueRule.items(current == null ? key.defaultValue() : current));
                    if (append) {
                        edited.addAll(ValueRule.items(items));
                    } else {
                        ValueRule.items(items).forEach(edited::remove);
                    }
                    return String.join(",", edited);
                });
    }

    public StoredConfig encode() {
        StoredConfig.Builder stored = StoredConfig.newBuilder()
                .putAllOverrides(new TreeMap<>(overrides))
                .setDefaultReplicas(defaultReplicas);
        inheritedMinIsr.ifPresent(stored::setInheritedMinIsr);
        return stored.build();
    }

    public AppendRules appendRules(Map<String, String> defaults) {
        return AppendRules.of(key -> valueOf(key, defaults));
    }

    public TopicCleaning cleaning(Map<String, String> defaults) {
        ToLongFunction<TopicKey> number = key -> Long.parseLong(valueOf(key, defaults));
        List<String> policy = ValueRule.items(valueOf(TopicKey.CLEANUP_POLICY, defaults));
        return new TopicCleaning(
                policy.contains("delete"),
                policy.contains("compact"),
                (int) number.applyAsLong(TopicKey.SEGMENT_BYTES),
                number.applyAsLong(TopicKey.SEGMENT_MS),
                number.applyAsLong(TopicKey.RETENTION_MS),
                valueOf(TopicKey.RETENTION_TIMESTAMP_TYPE, defaults).equals("CreateTime"),
                number.applyAsLong(TopicKey.RETENTION_BYTES),
                number.applyAsLong(TopicKey.DELETE_RETENTION_MS),
                number.applyAsLong(TopicKey.MIN_COMPACTION_LAG_MS),
                number.applyAsLong(TopicKey.MAX_COMPACTION_LAG_MS),
                Double.parseDouble(valueOf(TopicKey.MIN_DIRTY_RATIO, defaults)));
    }

    public int minInSyncReplicas(int replicaCount, Map<String, String> defaults) {
        return Math.min(
                replicaCount, ownMinIsr.orElseGet(() -> givenMinIsr(defaults).orElse(majorityOf(replicaCount))));
    }

    /** The minimum ISR where nothing sets one. A majority of two is both, which would make two replicas less available than one. */
    public static int majorityOf(int replicaCount) {
        return replicaCount <= 2 ? 1 : replicaCount / 2 + 1;
    }

    /** Every setting, in order of name. */
    public List<TopicSetting> describe(int replicaCount, Map<String, String> defaults) {
        List<TopicSetting> settings = new ArrayList<>();
        for (TopicKey key : TopicKey.all()) {
            boolean isOwn = overrides.containsKey(key.name());
            if (key.equals(TopicKey.MIN_IN_SYNC_REPLICAS)) {
                settings.add(new TopicSetting(
                        key,
                        Integer.toString(minInSyncReplicas(replicaCount, defaults)),
                        Integer.toString(majorityOf(replicaCount)),
                        isOwn,
                        givenMinIsr(defaults).isPresent()));
            } else {
                settings.add(new TopicSetting(
                        key, valueOf(key, defaults), key.defaultValue(), isOwn, defaults.containsKey(key.name())));
            }
        }
        return settings;
    }

    private OptionalInt givenMinIsr(Map<String, String> defaults) {
        String given = defaults.get(TopicKey.MIN_IN_SYNC_REPLICAS.name());
        return given == null ? inheritedMinIsr : OptionalInt.of(Integer.parseInt(given));
    }

    private String valueOf(TopicKey key, Map<String, String> defaults) {
        return overrides.getOrDefault(key.name(), defaults.getOrDefault(key.name(), key.defaultValue()));
    }

    private static Optional<String> faultIn(String name, @Nullable String value, int replicaCount) {
        TopicKey key = TopicKey.named(name).orElse(null);
        if (key == null) {
            return Optional.of("There is no topic setting %s. The nearest is '%s'."
                    .formatted(UserText.quote(name), TopicKey.nearest(name).name()));
        }
        Optional<String> fault = key.rule().faultIn(name, value);
        if (value == null || fault.isPresent()) {
            return fault;
        }
        if (key.support() == TopicKey.Support.REFUSED && !value.strip().equalsIgnoreCase(key.defaultValue())) {
            return Optional.of("Setting '%s' cannot be %s. %s Leave it out."
                    .formatted(name, UserText.quote(value), key.documentation()));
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
                && inheritedMinIsr.equals(that.inheritedMinIsr)
                && defaultReplicas == that.defaultReplicas;
    }

    @Override
    public int hashCode() {
        return Objects.hash(overrides, inheritedMinIsr, defaultReplicas);
    }

    @Override
    public String toString() {
        return new TreeMap<>(overrides).toString();
    }
}
