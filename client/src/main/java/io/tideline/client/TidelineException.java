package io.tideline.client;

import org.jspecify.annotations.Nullable;

/** The root of all that can go wrong between a client and a cluster. Each message is written to be shown to a person. */
public class TidelineException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    TidelineException(String message) {
        super(message);
    }

    TidelineException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** Whether the same request may succeed in a moment, perhaps at another node. */
    boolean isTransient() {
        return false;
    }

    /** Whether a question that fails so shows that the client cannot get at the cluster at all. */
    boolean isLockout() {
        return false;
    }
}
