package io.tideline.broker.transaction;

/** Where a transactional id's latest transaction stands. The order is stored. */
public enum Phase {
    NONE("Empty"),
    OPEN("Ongoing"),
    COMMITTING("PrepareCommit"),
    ABORTING("PrepareAbort"),
    COMMITTED("CompleteCommit"),
    ABORTED("CompleteAbort");

    private final String label;

    Phase(String label) {
        this.label = label;
    }

    /** What Kafka's tools call it. */
    public String label() {
        return label;
    }

    /** Whether it is decided, and its markers are being written. */
    boolean isEnding() {
        return this == COMMITTING || this == ABORTING;
    }

    boolean isDecided(boolean asCommit) {
        return asCommit ? this == COMMITTING || this == COMMITTED : this == ABORTING || this == ABORTED;
    }
}
