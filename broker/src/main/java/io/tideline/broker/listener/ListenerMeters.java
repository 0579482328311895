package io.tideline.broker.listener;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.tideline.protocol.wire.Api;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;

/** The meters that all of a listener's connections share. */
record ListenerMeters(AtomicInteger openConnections, Counter refusedFrames, Counter bytesIn, Counter bytesOut) {
    private static final Duration[] LATENCY_BUCKETS = LongStream.of(
                    1, 2, 5, 10, 25, 50, 100, 250, 500, 1_000, 5_000, 30_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    static ListenerMeters in(MeterRegistry registry) {
        AtomicInteger open = new AtomicInteger();
        Gauge.builder("tideline.listener.connections", open::get)
                .description("Open client connections")
                .register(registry);
        return new ListenerMeters(
                open,
                Counter.builder("tideline.listener.frames.refused")
                        .description("Frames that were malformed, too large or not served, and closed their connection")
                        .register(registry),
                Counter.builder("tideline.listener.received")
                        .description("Bytes read from clients")
                        .baseUnit("bytes")
                        .register(registry),
                Counter.builder("tideline.listener.sent")
                        .description("Bytes of responses to clients")
                        .baseUnit("bytes")
                        .register(registry));
    }

    static Timer latencyOf(Api<?, ?> api, MeterRegistry registry) {
        return Timer.builder("tideline.listener.requests")
                .description("Requests, timed from being read to their answer's turn on the connection")
                .tag("api", api.name())
                .serviceLevelObjectives(LATENCY_BUCKETS)
                .register(registry);
    }
}
