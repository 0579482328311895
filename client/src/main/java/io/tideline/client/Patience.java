package io.tideline.client;

import java.time.Duration;

/**
 * How long a request may go unanswered.
 *
 * @param lateAfter from when on the node may be frozen or cut off
 * @param limit when the connection is given up
 * @param whileLate run again and again in between, to find out whether another node has taken over
 */
record Patience(Duration lateAfter, Duration limit, java.util.function.Consumer<Connection> whileLate) {
    /** Being wrong costs one small request to another node, so this can be short. */
    static final Duration LATE = Duration.ofMillis(500);

    static Patience upTo(Duration limit) {
        return new Patience(LATE, limit, connection -> {});
    }

    Patience whileLate(java.util.function.Consumer<Connection> check) {
        return new Patience(lateAfter, limit, check);
    }

    /** For a request that asks the node to hold it for that long. */
    Patience plus(Duration wait) {
        return new Patience(lateAfter.plus(wait), limit.plus(wait), whileLate);
    }
}
