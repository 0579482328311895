package io.tideline.client;

/** A record was not acknowledged. The cause says why, and {@link #outcome()} whether it is safe to send it again. */
public final class SendException extends TidelineException {
    private static final long serialVersionUID = 1L;

    /** What became of the record. */
    public enum Outcome {
        /** It is certainly not in the log, and never will be. */
        NOT_WRITTEN,
        /** It may be in the log, or may yet arrive there. Sending it again can repeat it. */
        UNKNOWN
    }

    private final Outcome outcome;

    /** A failure whose message is the cause's, with the outcome added if that is unknown. */
    public SendException(Outcome outcome, Throwable cause) {
        super(cause.getMessage() + (outcome == Outcome.UNKNOWN ? " The record may have been written." : ""), cause);
        this.outcome = outcome;
    }

    /** Whether the record may be in the log. */
    public Outcome outcome() {
        return outcome;
    }
}
