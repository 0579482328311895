package io.tideline.metadata.topic;

import io.tideline.protocol.text.UserText;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The values that a setting can take.
 *
 * @param expectation completes the sentence "It must be ..."
 */
public record ValueRule(TopicSetting.Type type, String expectation, Predicate<String> test) {
    private static final Pattern REPLICA = Pattern.compile("[0-9]+:[0-9]+");

    static ValueRule flag() {
        return new ValueRule(
                TopicSetting.Type.BOOLEAN,
                "true or false",
                value -> value.equalsIgnoreCase("true") || value.equalsIgnoreCase("false"));
    }

    static ValueRule intFrom(int min) {
        return intBetween(min, Integer.MAX_VALUE);
    }

    static ValueRule intBetween(int min, int max) {
        return whole(TopicSetting.Type.INT, min, max);
    }

    static ValueRule longFrom(long min) {
        return whole(TopicSetting.Type.LONG, min, Long.MAX_VALUE);
    }

    static ValueRule gzipLevel() {
        ValueRule levels = intBetween(1, 9);
        return new ValueRule(
                TopicSetting.Type.INT,
                "-1 or " + levels.expectation,
                value -> value.equals("-1") || levels.allows(value));
    }

    static ValueRule ratio() {
        return new ValueRule(TopicSetting.Type.DOUBLE, "a number from 0 to 1", value -> {
            double ratio = Double.parseDouble(value);
            return ratio >= 0 && ratio <= 1;
        });
    }

    static ValueRule oneOf(String... choices) {
        return new ValueRule(
                TopicSetting.Type.STRING, "one of " + String.join(", ", choices), Set.of(choices)::contains);
    }

    static ValueRule listOf(String... choices) {
        Set<String> allowed = Set.of(choices);
        return new ValueRule(
                TopicSetting.Type.LIST,
                "a comma-separated list drawn from " + String.join(", ", choices),
                value -> allowed.containsAll(items(value)));
    }

    static ValueRule replicaList() {
        return new ValueRule(
                TopicSetting.Type.LIST,
                "* or a comma-separated list of partition:node pairs",
                value -> value.equals("*") || items(value).stream().allMatch(REPLICA.asMatchPredicate()));
    }

    /** For settings of the form HOST:COUNT,HOST:COUNT. */
    static ValueRule countsByAddress() {
        return new ValueRule(
                TopicSetting.Type.STRING,
                "a comma-separated list of IP addresses, each followed by a colon and a number",
                value -> AddressCounts.parse(value).isPresent());
    }

    static List<String> items(String list) {
        return list.isEmpty()
                ? List.of()
                : Arrays.stream(list.split(",", -1)).map(String::strip).toList();
    }

    /** A sentence that says what is wrong with a setting's value, if anything is. */
    Optional<String> faultIn(String name, @Nullable String value) {
        if (value == null) {
            return Optional.of("Setting '%s' has no value. Give it one, or leave it out.".formatted(name));
        }
        if (value.length() > TopicLimits.MAX_CONFIG_VALUE_CHARS) {
            return Optional.of("The value of '%s' has %s characters. Use at most %s."
                    .formatted(name, value.length(), TopicLimits.MAX_CONFIG_VALUE_CHARS));
        }
        return allows(value.strip())
                ? Optional.empty()
                : Optional.of("Setting '%s' cannot be %s. It must be %s."
                        .formatted(name, UserText.quote(value), expectation));
    }

    public boolean allows(String value) {
        try {
            return test.test(value);
        } catch (NumberFormatException notANumber) {
            return false;
        }
    }

    private static ValueRule whole(TopicSetting.Type type, long min, long max) {
        return new ValueRule(type, "a whole number from " + min + " to " + max, value -> {
            long number = Long.parseLong(value);
            return number >= min && number <= max;
        });
    }
}
