package io.tideline.client;

import org.jspecify.annotations.Nullable;

/** The root of all that can go wrong between a client and a cluster. Each message is written to be shown to a person. */
public class TidelineException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** A failure with this message. */
    public TidelineException(String message) {
        super(message);
    }

    /** The same, with its cause. */
    public TidelineException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
