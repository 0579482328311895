package io.tideline.testkit.logging;

import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Knows the warnings and errors in which Ratis only says that a voter is down, cut off or closing. It repeats them several
 * times a second, and even the end of a healthy cluster causes some. Where it matters, a node says so once in its own words.
 */
final class RoutineFailures {
    private static final int MAX_CAUSES = 8;

    private static final Pattern ROUTINE = Pattern.compile(String.join(
            "|",
            // A call did not get through.
            "StatusRuntimeException: (UNAVAILABLE|CANCELLED|DEADLINE_EXCEEDED)",
            "Timed out .*appendEntries",
            "Follower failed",
            // A voter is starting or closing.
            "(AlreadyClosed|ServerNotReady|Interrupted|InterruptedIO)Exception",
            "is expected to be opened but it is CLOSED",
            "Timed out gracefully",
            // The leader has changed.
            "Lost leadership on term",
            "^Follower \\{}$",
            "received .* reply with",
            "Failed to recognize",
            "refused StartLeaderElectionRequest"));

    private RoutineFailures() {}

    /** Takes the arguments of a call to a logger: the message, its values and any exception. */
    static boolean isRoutine(@Nullable Object[] arguments) {
        return Stream.of(arguments)
                .flatMap(RoutineFailures::partsOf)
                .anyMatch(part -> ROUTINE.matcher(String.valueOf(part)).find());
    }

    private static Stream<?> partsOf(@Nullable Object argument) {
        if (argument instanceof Object[] values) {
            return Stream.of(values).flatMap(RoutineFailures::partsOf);
        }
        if (argument instanceof Throwable thrown) {
            return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES);
        }
        return Stream.ofNullable(argument);
    }
}
