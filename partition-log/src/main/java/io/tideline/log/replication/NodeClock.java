package io.tideline.log.replication;

import java.util.OptionalLong;

/** What is known of the store's clock. For the event loop. */
public interface NodeClock {
    /** Whether it may timestamp a write, or be the reason for deleting something. */
    boolean isTrusted();

    /** How much later it may be than the clock says. */
    long slackMillis();

    /**
     * How far the machine's own clock has turned out to be behind, if that is far, and otherwise 0. Empty until clocks
     * are compared.
     */
    OptionalLong lagMillis();

    /** The sum of the leaps forward that the cluster's time has made since this process was first told it. */
    long leaptMillis();

    /** How many nodes the cluster has; 0 until that is known. */
    int clusterSize();
}
