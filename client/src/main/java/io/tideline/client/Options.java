package io.tideline.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.protocol.text.Spelling;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;

/** Checks of what users set, and the words for it. A check returns its value or throws {@link IllegalArgumentException}. */
final class Options {
    /** The protocol counts milliseconds in 32 bits, and some limits are sums of two. */
    private static final Duration LONGEST = Duration.ofDays(7);

    private Options() {}

    static Duration positive(String name, Duration value) {
        return between(name, value, Duration.ofMillis(1));
    }

    static Duration notNegative(String name, Duration value) {
        return between(name, value, Duration.ZERO);
    }

    static int between(String name, int value, int least, int most) {
        require(
                value >= least && value <= most,
                "%s must be from %s to %s, not %s.".formatted(name, least, most, value));
        return value;
    }

    static String name(String what, String value) {
        require(
                !value.isEmpty() && value.getBytes(UTF_8).length <= Short.MAX_VALUE,
                "%s must have from 1 to %s bytes.".formatted(what, Short.MAX_VALUE));
        return value;
    }

    static long epochMillis(Instant time) {
        if (time.isBefore(Instant.EPOCH)) {
            throw new IllegalArgumentException("A time cannot be before 1970, as " + time + " is.");
        }
        return time.toEpochMilli();
    }

    static long offset(long offset) {
        require(offset >= 0, "An offset cannot be negative, as " + offset + " is.");
        return offset;
    }

    static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }

    static String noSuch(String kind, String name, Collection<String> existing) {
        return "There is no %s '%s'.%s".formatted(kind, name, Spelling.suggestion(name, existing));
    }

    static String describe(Duration time) {
        return time.toMillisPart() == 0 ? time.toSeconds() + " s" : time.toMillis() + " ms";
    }

    private static Duration between(String name, Duration value, Duration least) {
        require(
                value.compareTo(least) >= 0 && value.compareTo(LONGEST) <= 0,
                "%s must be from %s to 7 days, not %s.".formatted(name, describe(least), value));
        return value;
    }
}
