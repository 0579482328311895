package io.tideline.client;

/** None of the given addresses answered as a cluster within the connect timeout. The message says what each one did. */
public final class UnreachableException extends TidelineException {
    private static final long serialVersionUID = 1L;

    /** A failure with this message. */
    public UnreachableException(String message) {
        super(message);
    }
}
