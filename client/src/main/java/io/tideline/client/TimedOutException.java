package io.tideline.client;

import org.jspecify.annotations.Nullable;

/** Time ran out. A change that was asked for may still take effect. The cause, if any, is the last obstacle. */
public final class TimedOutException extends TidelineException {
    private static final long serialVersionUID = 1L;

    /** A timeout with this message. */
    public TimedOutException(String message) {
        super(message);
    }

    /** The same, with the last failure before time ran out. */
    public TimedOutException(String message, @Nullable Throwable obstacle) {
        super(message, obstacle);
    }
}
