package io.tideline.broker.listener;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.tideline.broker.config.ListenerLimits;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.metrics.LatencyBuckets;
import io.tideline.protocol.wire.Api;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The meters that all client connections share. */
record ListenerMeters(Map<Cause, Counter> closed, Counter throttled, Counter bytesIn, Counter bytesOut) {
    /** Why the node closes a connection. */
    enum Cause {
        BAD_FRAME,
        TLS,
        LOGIN,
        TIMEOUT,
        TOO_MANY,
        MEMORY
    }

    static ListenerMeters in(MeterRegistry registry, ConnectionQuotas connectionQuotas, ListenerLimits limits) {
        Gauge.builder("tideline.listener.connections", connectionQuotas.connections()::size)
                .description("Open client connections")
                .register(registry);
        Gauge.builder(
                        "tideline.listener.connections.limit",
                        () -> connectionQuotas.connections().limits().maxTotal())
                .description(
                        "The most client connections that the settings, the heap and the limit of open files allow")
                .register(registry);
        Gauge.builder(
                        "tideline.listener.address.connections.limit",
                        () -> connectionQuotas.connections().limits().maxPerAddress())
                .description("The most client connections that one address may have")
                .register(registry);
        Gauge.builder("tideline.listener.memory", connectionQuotas::heldBytes)
                .description("Memory held by clients' requests and responses")
                .baseUnit("bytes")
                .register(registry);
        Gauge.builder("tideline.listener.memory.limit", limits::maxMemoryBytes)
                .description("The most memory that clients' requests and responses may hold")
                .baseUnit("bytes")
                .register(registry);
        Gauge.builder("tideline.listener.fetch.memory", connectionQuotas.fetches()::heldBytes)
                .description("The part of the memory for clients that Fetch responses hold")
                .baseUnit("bytes")
                .register(registry);
        Gauge.builder("tideline.listener.fetch.memory.limit", connectionQuotas.fetches()::limitBytes)
                .description("The most memory that Fetch responses may hold")
                .baseUnit("bytes")
                .register(registry);
        Gauge.builder("tideline.listener.fetch.waiting", connectionQuotas.fetches()::waiting)
                .description("Fetch requests that are waiting for memory")
                .register(registry);
        Gauge.builder("tideline.listener.request.heap", connectionQuotas.requests()::heldBytes)
                .description("Heap held by requests")
                .baseUnit("bytes")
                .register(registry);
        Gauge.builder("tideline.listener.request.heap.limit", limits::maxCopiedBytes)
                .description("The most heap that requests may hold")
                .baseUnit("bytes")
                .register(registry);
        Gauge.builder("tideline.listener.request.waiting", connectionQuotas.requests()::waiting)
                .description("Requests that are waiting for heap")
                .register(registry);
        return new ListenerMeters(
                Stream.of(Cause.values())
                        .collect(Collectors.toMap(
                                cause -> cause,
                                cause -> Counter.builder("tideline.listener.closed")
                                        .description("Connections that the node has refused or closed")
                                        .tag("cause", cause.name().toLowerCase(Locale.ROOT))
                                        .register(registry))),
                Counter.builder("tideline.listener.throttled")
                        .description("Responses that told a client that it is over its quota")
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

    Counter closed(Cause cause) {
        return Objects.requireNonNull(closed.get(cause));
    }

    static IntConsumer errorsOf(Api<?, ?> api, MeterRegistry registry) {
        Map<ErrorCode, Counter> counters = new ConcurrentHashMap<>();
        Function<ErrorCode, Counter> register = error -> Counter.builder("tideline.listener.errors")
                .description("Errors in responses, one for each topic, partition or group that has one")
                .tag("api", api.name())
                .tag("error", error.name())
                .register(registry);
        return code -> counters.computeIfAbsent(ErrorCode.of(code), register).increment();
    }

    static Timer latencyOf(Api<?, ?> api, MeterRegistry registry) {
        return Timer.builder("tideline.listener.requests")
                .description("Requests, timed from being read to their answer's turn on the connection")
                .tag("api", api.name())
                .serviceLevelObjectives(LatencyBuckets.latency())
                .register(registry);
    }
}
