package io.tideline.cli.shell;

import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.TypeConversionException;

/** Parses durations and points in time, as people type them. */
public final class Times {
    private static final Pattern LENGTH = Pattern.compile("([0-9]{1,9}) ?(ms|s|m|h|d)");
    private static final Map<String, ChronoUnit> UNITS = Map.of(
            "ms",
            ChronoUnit.MILLIS,
            "s",
            ChronoUnit.SECONDS,
            "m",
            ChronoUnit.MINUTES,
            "h",
            ChronoUnit.HOURS,
            "d",
            ChronoUnit.DAYS);

    private Times() {}

    public static Duration length(String text) {
        Matcher parts = LENGTH.matcher(text.strip());
        if (!parts.matches()) {
            throw new TypeConversionException(
                    "'%s' is not a length of time, such as 500ms, 30s, 10m, 2h or 7d".formatted(text));
        }
        return Duration.of(Long.parseLong(parts.group(1)), Objects.requireNonNull(UNITS.get(parts.group(2))));
    }

    /**
     * Parses an age, or a date and time. The latter needs its zone, since a guess would silently pick other records.
     */
    public static Instant point(String text) {
        try {
            Instant point = LENGTH.matcher(text.strip()).matches()
                    ? Instant.now().minus(length(text))
                    : OffsetDateTime.parse(text.strip().replace(' ', 'T')).toInstant();
            return point.isBefore(Instant.EPOCH) ? Instant.EPOCH : point;
        } catch (DateTimeParseException e) {
            throw new TypeConversionException(
                    "'%s' is neither an age such as 10m, nor a time with its zone such as 2030-01-31T09:00Z"
                            .formatted(text));
        }
    }
}
