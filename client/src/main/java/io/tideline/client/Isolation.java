package io.tideline.client;

/** Which records of transactions a consumer is given. */
public enum Isolation {
    /** Those of committed ones. It waits in front of one that is still open. */
    COMMITTED,
    /** All, also those of transactions that are open or were aborted. */
    UNCOMMITTED
}
