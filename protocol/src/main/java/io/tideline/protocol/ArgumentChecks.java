package io.tideline.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;

/**
 * Checks a caller's arguments against what the protocol can carry. Each check returns its value, or throws an {@link
 * IllegalArgumentException} whose message is for the user.
 */
public final class ArgumentChecks {

    private ArgumentChecks() {}

    public static int between(String name, int value, int least, int most) {
        require(
                value >= least && value <= most,
                "%s must be from %s to %s, not %s.".formatted(name, least, most, value));
        return value;
    }

    public static String name(String what, String value) {
        require(
                !value.isEmpty() && value.getBytes(UTF_8).length <= Short.MAX_VALUE,
                "%s must have from 1 to %s bytes.".formatted(what, Short.MAX_VALUE));
        return value;
    }

    public static long epochMillis(Instant time) {
        if (time.isBefore(Instant.EPOCH)) {
            throw new IllegalArgumentException("A time cannot be before 1970, as " + time + " is.");
        }
        return time.toEpochMilli();
    }

    public static long offset(long offset) {
        require(offset >= 0, "An offset cannot be negative, as " + offset + " is.");
        return offset;
    }

    public static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
