package io.tideline.broker.config;

import io.tideline.broker.StartupException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What one node's assignments, together with the defaults, make of each setting. Immutable. */
final class SettingValues {
    private final Map<String, Assignment> given;
    private final Map<String, Optional<?>> parsed = new HashMap<>();
    private final List<String> ignoredKeys;
    private final String source;

    private SettingValues(Map<String, Assignment> given, List<String> ignoredKeys, String source) {
        this.given = given;
        this.ignoredKeys = ignoredKeys;
        this.source = source;
        for (Setting<?> setting : Settings.all()) {
            parsed.put(setting.name(), parse(setting));
        }
    }

    /** Refuses unknown keys, keys that contradict themselves, and values that break their setting's syntax. */
    static SettingValues of(List<Assignment> assignments, String source) {
        Map<String, Assignment> usable = new LinkedHashMap<>();
        Set<String> ignored = new TreeSet<>();
        for (Assignment assignment : assignments) {
            if (!KafkaKeys.requireUsable(assignment)) {
                ignored.add(assignment.key());
            } else if (assignment.text().isEmpty()) {
                throw assignment.refuse("give it a value, or remove it to get the default");
            } else {
                add(assignment, usable);
            }
        }
        SettingValues values = new SettingValues(KafkaLayout.translate(usable), List.copyOf(ignored), source);
        KafkaLayout.check(values.given, values);
        return values;
    }

    static void add(Assignment assignment, Map<String, Assignment> to) {
        Assignment earlier = to.putIfAbsent(assignment.key(), assignment);
        if (earlier != null && !earlier.text().equals(assignment.text())) {
            throw assignment.refuse("it is already set%s (%s), so remove one of the two"
                    .formatted(earlier.isSecret() ? "" : " to '" + earlier.text() + "'", earlier.origin()));
        }
    }

    /** With what is set for that listener alone in place of the rest. */
    SettingValues forListener(String name) {
        Map<String, Assignment> own = new HashMap<>(given);
        given.forEach((key, assignment) -> KafkaKeys.Scoped.of(key)
                .filter(scope -> scope.listener().equals(name))
                .ifPresent(scope -> own.put(scope.key(), assignment)));
        return new SettingValues(own, ignoredKeys, source);
    }

    /** A slip in a listener's name would otherwise leave the listener without what was meant to guard it. */
    void requireListenersAmong(Set<String> names) {
        given.forEach((key, assignment) -> {
            if (KafkaKeys.Scoped.of(key)
                    .filter(scope -> !names.contains(scope.listener()))
                    .isPresent()) {
                throw assignment.refuse("'listeners' has none of that name, so correct it or remove it");
            }
        });
    }

    List<String> ignoredKeys() {
        return ignoredKeys;
    }

    boolean isSet(Setting<?> setting) {
        return given.containsKey(setting.name());
    }

    boolean isSetForListener(Setting<?> setting) {
        return inEffect(setting)
                .flatMap(assignment -> KafkaKeys.Scoped.of(assignment.key()))
                .isPresent();
    }

    <T> T get(Setting<T> setting) {
        return find(setting).orElseThrow();
    }

    /** Empty where the setting is not set and has no default. */
    @SuppressWarnings("unchecked") // Each entry was made by the parser of the setting it is filed under.
    <T> Optional<T> find(Setting<T> setting) {
        // During construction, a default may ask for a setting whose turn has not come.
        return parsed.containsKey(setting.name()) ? (Optional<T>) parsed.get(setting.name()) : parse(setting);
    }

    StartupException refuse(Setting<?> setting, String reasonAndFix) {
        return inEffect(setting).orElseThrow().refuse(reasonAndFix);
    }

    DescribedSetting describe(Setting<?> setting) {
        Function<Optional<Assignment>, @Nullable String> shown = assignment ->
                assignment.filter(one -> !one.isSecret()).map(Assignment::text).orElse(null);
        return new DescribedSetting(
                setting.name(),
                shown.apply(inEffect(setting)),
                shown.apply(byDefault(setting)),
                isSet(setting),
                setting.syntax().type(),
                setting.doc());
    }

    private <T> Optional<T> parse(Setting<T> setting) {
        return inEffect(setting).map(setting.syntax().parser());
    }

    private Optional<Assignment> inEffect(Setting<?> setting) {
        return Optional.ofNullable(given.get(setting.name())).or(() -> byDefault(setting));
    }

    private Optional<Assignment> byDefault(Setting<?> setting) {
        return Optional.ofNullable(setting.fallback().text().apply(this))
                .map(text -> new Assignment(setting.name(), text, "the default, as it is not set in " + source));
    }
}
