package io.tideline.client.internal.network;

import java.time.Duration;

/**
 * How long a request may go unanswered.
 *
 * @param lateAfter after this long the request is late, and the node may be frozen or cut off
 * @param limit when the connection is given up
 * @param whileLate run repeatedly between the two, to find out whether another node has taken over
 */
public record RequestTimeouts(
        Duration lateAfter, Duration limit, java.util.function.Consumer<NodeConnection> whileLate) {
    /** Being wrong costs one small request to another node, so this can be short. */
    static final Duration LATE = Duration.ofMillis(500);

    static RequestTimeouts upTo(Duration limit) {
        return new RequestTimeouts(LATE, limit, connection -> {});
    }

    public RequestTimeouts whileLate(java.util.function.Consumer<NodeConnection> check) {
        return new RequestTimeouts(lateAfter, limit, check);
    }

    /** For a request that asks the node to hold it for that long. */
    public RequestTimeouts plus(Duration wait) {
        return new RequestTimeouts(lateAfter.plus(wait), limit.plus(wait), whileLate);
    }
}
