package io.tideline.broker.config;

import io.tideline.protocol.wire.Api;
import java.time.Duration;

/**
 * The limits on a node's clients.
 *
 * @param maxIdle how long a connection may go with no traffic and no request in flight; unlimited if not positive
 * @param loginTimeout for TLS and SASL together
 * @param requestTimeout from a request's first byte to its last
 * @param maxMemoryBytes the off-heap memory for the requests and responses of all connections together
 * @param maxCopiedBytes the heap for all the requests that have been copied to it
 */
public record ListenerLimits(
        int maxFrameBytes,
        Duration maxIdle,
        Duration loginTimeout,
        Duration requestTimeout,
        ConnectionLimits connections,
        long maxMemoryBytes,
        long maxCopiedBytes) {
    public static final int MAX_FRAME_BYTES_BEFORE_LOGIN = 16 * 1024;

    /** A request other than Produce may take this many times its size once it has been copied to the heap. */
    public static final int COPY_FACTOR = 4;

    /**
     * The heap that a request and its response take for each array element, which may have taken only two bytes to
     * send.
     */
    public static final int BYTES_PER_ELEMENT = 200;

    private static final int MAX_COPIED_FRAME_BYTES = 32 * 1024 * 1024;

    /** Far more than the five in-flight requests of Kafka's producer, which other clients exceed. */
    public static final int MAX_OVERLAPPING_PRODUCES = 64;

    /** No further Produce starts while handlers hold this many bytes of a connection's earlier ones. */
    public static final int MAX_HELD_PRODUCE_BYTES = 8 * 1024 * 1024;

    public ListenerLimits {
        maxFrameBytes = (int) Math.min(maxFrameBytes, maxMemoryBytes / 2);
    }

    /** The part of the memory for copied requests that large ones may take. The rest is kept for small ones. */
    public static long largestClaim(long limitBytes) {
        return limitBytes / 4 * 3;
    }

    public int maxCopiedFrameBytes() {
        return (int) Math.min(MAX_COPIED_FRAME_BYTES, largestClaim(maxCopiedBytes) / COPY_FACTOR);
    }

    public int maxRequestElements() {
        return (int) Math.min(Api.MAX_REQUEST_ELEMENTS, largestClaim(maxCopiedBytes) / BYTES_PER_ELEMENT);
    }
}
