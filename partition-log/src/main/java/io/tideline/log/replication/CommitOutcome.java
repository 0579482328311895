package io.tideline.log.replication;

/** How a wait for the high watermark ended. Unless they are committed, the records may yet be or may be cut off. */
public enum CommitOutcome {
    COMMITTED,
    LEADERSHIP_ENDED,
    TOO_FEW_IN_SYNC
}
