package io.tideline.client;

import io.tideline.protocol.ErrorCode;

/** A transaction did not commit, or may not have. Unless it {@link #isFenced()}, the producer can go on to the next. */
public final class TransactionException extends TidelineException {
    private static final long serialVersionUID = 1L;

    /** What became of the transaction. */
    public enum Outcome {
        /** No reader of committed records will ever see any of it. */
        ABORTED,
        /** The commit was asked for and not answered. All of it will show, or none. */
        UNKNOWN
    }

    private final Outcome outcome;

    /** A failure whose message is the outcome, followed by the cause's. */
    public TransactionException(Outcome outcome, Throwable cause) {
        super(
                (outcome == Outcome.ABORTED ? "The transaction was aborted. " : "The transaction may have committed. ")
                        + cause.getMessage(),
                cause);
        this.outcome = outcome;
    }

    /** Whether it may have committed. */
    public Outcome outcome() {
        return outcome;
    }

    /** Whether another producer has taken over the transactional id. If so, this one can only be closed. */
    public boolean isFenced() {
        return getCause() instanceof RefusedException refusal
                && refusal.errorName().equals(ErrorCode.PRODUCER_FENCED.name());
    }
}
