package io.tideline.broker.listener;

import java.time.Duration;

/**
 * What one connection may use.
 *
 * @param maxIdle how long it may go with no traffic and no request under way; for ever if not positive
 * @param maxOverlappingProduces how many Produce requests may await their answers together
 * @param maxHeldProduceBytes no further Produce starts while handlers hold this many bytes of earlier ones
 */
public record ListenerLimits(int maxFrameBytes, Duration maxIdle, int maxOverlappingProduces, int maxHeldProduceBytes) {
    public static final ListenerLimits DEFAULT = new ListenerLimits(100 * 1024 * 1024, Duration.ofMinutes(10));

    public ListenerLimits {
        if (maxFrameBytes <= 0 || maxOverlappingProduces <= 0 || maxHeldProduceBytes <= 0) {
            throw new IllegalArgumentException("A listener's limits on bytes and requests must be positive");
        }
    }

    /** Allows far more overlap than the five requests of Kafka's producer, which other clients exceed. */
    public ListenerLimits(int maxFrameBytes, Duration maxIdle) {
        this(maxFrameBytes, maxIdle, 64, 8 * 1024 * 1024);
    }
}
