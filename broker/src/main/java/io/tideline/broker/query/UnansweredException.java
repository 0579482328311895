package io.tideline.broker.query;

/** A node did not answer a query. The message is a sentence for the user. */
public final class UnansweredException extends RuntimeException {
    private static final long serialVersionUID = 1;

    UnansweredException(String message) {
        super(message);
    }
}
