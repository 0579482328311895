package io.tideline.client;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Time ran out. A change that was asked for may still take effect. The cause, if any, is the last obstacle. */
public final class TimedOutException extends TidelineException {
    private static final long serialVersionUID = 1L;

    TimedOutException(String message) {
        super(message);
    }

    TimedOutException(String task, Duration limit, @Nullable Throwable obstacle) {
        super(
                "Could not %s within %s.%s"
                        .formatted(task, Options.describe(limit), obstacle == null ? "" : " " + obstacle.getMessage()),
                obstacle);
    }
}
