package io.tideline.client;

/** None of the given addresses answered as a cluster within the connect timeout. The message says what each one did. */
public final class UnreachableException extends TidelineException {
    private static final long serialVersionUID = 1L;

    UnreachableException(String message) {
        super(message);
    }

    @Override
    boolean isLockout() {
        return true;
    }
}
