package io.tideline.protocol.metrics;

import java.time.Duration;
import java.util.stream.DoubleStream;

/** The bucket bounds that all of a node's latency histograms share, so that they can be compared. */
public final class LatencyBuckets {
    private LatencyBuckets() {}

    public static Duration[] latency() {
        return DoubleStream.of(0.25, 0.5, 1, 2, 5, 10, 25, 50, 100, 250, 500, 1_000, 5_000, 30_000)
                .mapToObj(millis -> Duration.ofNanos((long) (millis * 1_000_000)))
                .toArray(Duration[]::new);
    }
}
