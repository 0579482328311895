package io.tideline.broker.config;

import io.tideline.broker.StartupException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What one node's assignments, together with the defaults, make of each setting. Immutable. */
final class SettingValues {
    private final Map<String, Assignment> given = new HashMap<>();
    private final Map<String, Optional<?>> parsed = new HashMap<>();
    private final String source;

    /** Refuses unknown keys, keys that contradict themselves, and values that break their setting's syntax. */
    SettingValues(List<Assignment> assignments, String source) {
        this.source = source;
        for (Assignment assignment : assignments) {
            if (!Settings.defines(assignment.key())) {
                throw unknown(assignment);
            }
            if (assignment.text().isEmpty()) {
                throw assignment.refuse("give it a value, or remove it to get the default");
            }
            Assignment earlier = given.putIfAbsent(assignment.key(), assignment);
            if (earlier != null && !earlier.text().equals(assignment.text())) {
                throw assignment.refuse("it is already set to '%s' (%s), so remove one of the two"
                        .formatted(earlier.text(), earlier.origin()));
            }
        }
        for (Setting<?> setting : Settings.all()) {
            parsed.put(setting.name(), parse(setting));
        }
    }

    boolean isSet(Setting<?> setting) {
        return given.containsKey(setting.name());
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
        return new DescribedSetting(
                setting.name(),
                inEffect(setting).map(Assignment::text).orElse(null),
                byDefault(setting).map(Assignment::text).orElse(null),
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

    // The value stays out of the message: under a key we do not know, it may be a password.
    private static StartupException unknown(Assignment assignment) {
        String fix = Settings.nearestTo(assignment.key())
                .map(name -> "write '" + name + "' if you meant that, or remove it")
                .orElse("remove it, or look up the name in docs/configuration.md");
        return new StartupException(
                "There is no setting '%s' (%s): %s.".formatted(assignment.key(), assignment.origin(), fix));
    }
}
