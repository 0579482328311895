package io.tideline.broker.config;

import static io.tideline.broker.config.Setting.Default.fixed;
import static io.tideline.broker.config.Setting.Default.unset;

import io.tideline.metadata.topic.TopicConfig;
import io.tideline.metadata.topic.TopicKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** The part of {@link Settings} that gives topics their defaults. It is derived from the table of topic settings. */
final class TopicDefaultSettings {
    /** Each list has the synonyms of one setting, in order of precedence. */
    private static final List<List<String>> SYNONYMS = List.of(
            List.of("log.retention.ms", "log.retention.minutes", "log.retention.hours"),
            List.of("log.roll.ms", "log.roll.hours"),
            List.of("log.roll.jitter.ms", "log.roll.jitter.hours"),
            List.of("log.flush.interval.ms", "log.flush.scheduler.interval.ms"));

    private static final Setting<Integer> RETENTION_HOURS = new Setting<>(
            "log.retention.hours",
            SettingSyntax.integer(-1, Integer.MAX_VALUE),
            fixed(168),
            "The retention.ms of topics that set none, in hours; -1 for ever.");
    private static final Setting<Integer> RETENTION_MINUTES = new Setting<>(
            "log.retention.minutes",
            SettingSyntax.integer(-1, Integer.MAX_VALUE),
            unset("not set"),
            "The same in minutes. It outweighs the hours.");
    private static final Setting<Integer> ROLL_HOURS = new Setting<>(
            "log.roll.hours",
            SettingSyntax.integer(1, Integer.MAX_VALUE),
            fixed(168),
            "The segment.ms of topics that set none, in hours.");

    /** By the name of the topic's setting. */
    private static final Map<String, Setting<String>> BY_TOPIC_NAME = TopicKey.all().stream()
            .filter(key -> key.support() == TopicKey.Support.HONOURED)
            .collect(Collectors.toMap(
                    TopicKey::name, TopicDefaultSettings::settingFor, (one, other) -> one, TreeMap::new));

    private TopicDefaultSettings() {}

    static List<Setting<?>> all() {
        List<Setting<?>> all = new ArrayList<>(BY_TOPIC_NAME.values());
        all.addAll(List.of(RETENTION_HOURS, RETENTION_MINUTES, ROLL_HOURS));
        return all;
    }

    /** Includes the name itself. */
    static List<String> synonymsOf(String name) {
        return SYNONYMS.stream().filter(names -> names.contains(name)).findAny().orElse(List.of(name));
    }

    /**
     * The defaults that were set, by their topic-level names. Ignored tuning keys are included, so that a topic shows
     * them.
     */
    static Map<String, String> of(SettingValues values, Map<String, SettingAssignment> withoutEffect) {
        Map<String, String> defaults = new HashMap<>();
        putMillis(defaults, "retention.ms", values, RETENTION_HOURS, TimeUnit.HOURS);
        putMillis(defaults, "retention.ms", values, RETENTION_MINUTES, TimeUnit.MINUTES);
        putMillis(defaults, "segment.ms", values, ROLL_HOURS, TimeUnit.HOURS);
        BY_TOPIC_NAME.forEach((name, setting) -> {
            if (values.isSet(setting)) {
                defaults.put(name, values.get(setting));
            }
        });
        withoutEffect.forEach((name, given) -> TopicKey.withNodeName(name)
                .filter(key -> key.rule().allows(given.text()))
                .ifPresent(key -> defaults.put(key.name(), given.text())));
        if (TopicConfig.DEFAULTS.faultInLags(defaults).isPresent()) {
            throw values.refuse(
                    Objects.requireNonNull(BY_TOPIC_NAME.get("min.compaction.lag.ms")),
                    "it is above 'log.cleaner.max.compaction.lag.ms', so lower it or raise that");
        }
        return Map.copyOf(defaults);
    }

    private static Setting<String> settingFor(TopicKey key) {
        String name = Objects.requireNonNull(key.nodeName());
        Setting.Default fallback = fixed(key.defaultValue());
        String doc = "The %s of topics that set none.".formatted(key.name());
        if (synonymsOf(name).size() > 1) {
            fallback = unset("not set");
            doc += " It outweighs the same in other units.";
        } else if (name.equals("min.insync.replicas")) {
            fallback = unset("1 for one or two replicas, else a majority");
        }
        return new Setting<>(
                name,
                SettingSyntax.of(key),
                fallback,
                key.isClusterWide() ? doc + " The controller's value counts." : doc);
    }

    private static void putMillis(
            Map<String, String> defaults, String name, SettingValues values, Setting<Integer> setting, TimeUnit unit) {
        if (values.isSet(setting)) {
            defaults.put(name, Long.toString(Math.max(-1, unit.toMillis(values.get(setting)))));
        }
    }
}
