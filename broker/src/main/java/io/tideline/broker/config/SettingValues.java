package io.tideline.broker.config;

import io.tideline.broker.startup.StartupException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The parsed value of each setting, from one node's assignments and the defaults. Immutable. */
final class SettingValues {
    private final Map<String, SettingAssignment> given;
    private final Map<String, Optional<?>> parsed = new HashMap<>();
    private final String source;
    private final Supplier<String> machineName;

    /** A setting that cannot be parsed is left out, and throws the same error again whenever it is read. */
    private SettingValues(
            Map<String, SettingAssignment> given,
            String source,
            Supplier<String> machineName,
            ConfigProblems problems) {
        this.given = given;
        this.source = source;
        this.machineName = machineName;
        for (Setting<?> setting : Settings.all()) {
            problems.check(() -> parsed.put(setting.name(), parse(setting)));
        }
    }

    static SettingValues of(
            Map<String, SettingAssignment> usable,
            String source,
            Supplier<String> machineName,
            ConfigProblems problems) {
        SettingValues values =
                new SettingValues(KafkaLayout.translate(usable, problems), source, machineName, problems);
        KafkaLayout.check(values.given, values, problems);
        return values;
    }

    static void add(SettingAssignment assignment, Map<String, SettingAssignment> to) {
        SettingAssignment earlier = to.putIfAbsent(assignment.key(), assignment);
        if (earlier != null && !earlier.text().equals(assignment.text())) {
            throw assignment.refuse("it is already set%s (%s), so remove one of the two"
                    .formatted(earlier.isSecret() ? "" : " to '" + earlier.text() + "'", earlier.origin()));
        }
    }

    /** A copy in which that listener's own settings override the node-wide ones. */
    SettingValues forListener(String name, ConfigProblems problems) {
        Map<String, SettingAssignment> own = new HashMap<>(given);
        given.forEach((key, assignment) -> KafkaKeys.Scoped.of(key)
                .filter(scope -> scope.listener().equals(name))
                .ifPresent(scope -> own.put(scope.key(), assignment)));
        return new SettingValues(own, source, machineName, problems);
    }

    /** A typo in a listener's name would otherwise leave the listener without its intended security settings. */
    void requireListenersAmong(Set<String> names, ConfigProblems problems) {
        given.forEach((key, assignment) -> {
            if (KafkaKeys.Scoped.of(key)
                    .filter(scope -> !names.contains(scope.listener()))
                    .isPresent()) {
                problems.add(assignment.refuse("'listeners' has none of that name, so correct it or remove it"));
            }
        });
    }

    /** Empty if the machine has no name that others could use. */
    String machineName() {
        return machineName.get();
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
        // During construction, a default may read a setting that has not been parsed yet.
        return parsed.containsKey(setting.name()) ? (Optional<T>) parsed.get(setting.name()) : parse(setting);
    }

    StartupException refuse(Setting<?> setting, String reasonAndFix) {
        return inEffect(setting).orElseThrow().refuse(reasonAndFix);
    }

    DescribedSetting describe(Setting<?> setting) {
        Function<Optional<SettingAssignment>, @Nullable String> shown = assignment -> assignment
                .filter(one -> !one.isSecret())
                .map(SettingAssignment::text)
                .orElse(null);
        return new DescribedSetting(
                setting.name(),
                shown.apply(inEffect(setting)),
                shown.apply(byDefault(setting)),
                isSet(setting),
                setting.syntax().type(),
                setting.doc());
    }

    private <T> Optional<T> parse(Setting<T> setting) {
        return inEffect(setting)
                .map(SettingAssignment::requireFlawless)
                .map(setting.syntax().parser());
    }

    private Optional<SettingAssignment> inEffect(Setting<?> setting) {
        return Optional.ofNullable(given.get(setting.name())).or(() -> byDefault(setting));
    }

    private Optional<SettingAssignment> byDefault(Setting<?> setting) {
        return Optional.ofNullable(setting.fallback().text().apply(this))
                .map(text -> new SettingAssignment(setting.name(), text, "the default, as it is not set in " + source));
    }
}
