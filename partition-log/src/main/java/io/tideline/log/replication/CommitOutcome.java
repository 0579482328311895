package io.tideline.log.replication;

/**
 * How a wait for the high watermark ended. After any outcome but {@link #COMMITTED}, the records may still be committed
 * later, or be truncated.
 */
public enum CommitOutcome {
    COMMITTED,
    LEADERSHIP_ENDED,
    TOO_FEW_IN_SYNC
}
