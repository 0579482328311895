package io.tideline.broker.config;

import io.tideline.broker.startup.StartupException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A key and its unparsed value.
 *
 * @param origin where it came from, such as "node.properties, line 3"
 * @param folder the base of a relative path in it
 * @param flaw the error to report if the assignment is used, because it is ambiguous
 */
record SettingAssignment(
        String key,
        String text,
        String origin,
        Path folder,
        @Nullable String flaw) {
    private static final Pattern SECRET_KEY =
            Pattern.compile("password|passphrase|secret|credentials|jaas|keystore\\.key");

    SettingAssignment(String key, String text, String origin) {
        this(key, text, origin, Path.of(""), null);
    }

    /** A copy with another key and text, and the same origin. */
    SettingAssignment as(String otherKey, String otherText) {
        return new SettingAssignment(otherKey, otherText, origin, folder, flaw);
    }

    SettingAssignment flawed(StartupException why) {
        return new SettingAssignment(key, text, origin, folder, why.getMessage());
    }

    SettingAssignment requireFlawless() {
        if (flaw != null) {
            throw new StartupException(flaw);
        }
        return this;
    }

    boolean isSecret() {
        return SECRET_KEY.matcher(key).find();
    }

    /** The parts between commas. */
    List<String> items() {
        return Stream.of(text.split(",", -1)).map(String::strip).toList();
    }

    /** An exception that refuses this assignment. The reason ends with what to do about it. */
    StartupException refuse(String reasonAndFix) {
        return new StartupException("Cannot use '%s' (%s): %s.".formatted(this, origin, reasonAndFix));
    }

    @Override
    public String toString() {
        return isSecret() ? key : key + "=" + text;
    }
}
