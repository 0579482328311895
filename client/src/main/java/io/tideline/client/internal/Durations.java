package io.tideline.client.internal;

import io.tideline.protocol.ArgumentChecks;
import java.time.Duration;

/** Checks the durations that users set, and words them for messages. A check returns its value or throws. */
public final class Durations {
    /** The protocol counts milliseconds in 32 bits, and some limits are sums of two. */
    private static final Duration LONGEST = Duration.ofDays(7);

    private Durations() {}

    public static Duration positive(String name, Duration value) {
        return between(name, value, Duration.ofMillis(1));
    }

    public static Duration notNegative(String name, Duration value) {
        return between(name, value, Duration.ZERO);
    }

    public static String describe(Duration time) {
        return time.toMillisPart() == 0 ? time.toSeconds() + " s" : time.toMillis() + " ms";
    }

    private static Duration between(String name, Duration value, Duration least) {
        ArgumentChecks.require(
                value.compareTo(least) >= 0 && value.compareTo(LONGEST) <= 0,
                "%s must be from %s to 7 days, not %s.".formatted(name, describe(least), value));
        return value;
    }
}
