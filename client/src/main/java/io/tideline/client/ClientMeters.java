package io.tideline.client;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.tideline.client.internal.ClientComponent;
import io.tideline.client.internal.ClientCounters;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.ToLongFunction;

/**
 * Micrometer meters for all the producers and consumers of one {@link Tideline}, tagged with its client id:
 * {@code new ClientMeters(tideline).bindTo(registry)}. Only this class needs Micrometer's core on the class path.
 */
public final class ClientMeters implements MeterBinder {
    private static final String PREFIX = "tideline.client.";

    private final Tideline tideline;
    private final Tags tags;

    /** Give each {@code Tideline} in one registry a client id of its own. */
    public ClientMeters(Tideline tideline) {
        this.tideline = tideline;
        this.tags = Tags.of("client.id", tideline.settings().clientId());
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        ClientCounters counters = tideline.context().counters();
        count(registry, "sent.records", "Records acknowledged", counters.sentRecords);
        count(registry, "sent.bytes", "Bytes of the batches acknowledged", counters.sentBytes);
        count(registry, "failed.records", "Records whose send failed", counters.failedRecords);
        count(registry, "retried.batches", "Batches sent again", counters.retriedBatches);
        count(registry, "received.records", "Records returned by polls", counters.receivedRecords);
        count(registry, "fetched.bytes", "Bytes of the batches fetched", counters.fetchedBytes);
        count(registry, "rebalances", "Assignments received", counters.rebalances);
        count(registry, "lost.positions", "Positions that were deleted or truncated away", counters.lostPositions);
        gauge(
                registry,
                "connections",
                "Open connections",
                client -> client.context().counters().openConnections.sum());
        gauge(
                registry,
                "buffered.bytes",
                "Memory held by records that are not acknowledged yet",
                client -> client.components().stream()
                        .mapToLong(ClientComponent::bufferedBytes)
                        .sum());
        gauge(
                registry,
                "lag.records",
                "Records not yet returned, in all assigned partitions",
                client -> client.components().stream()
                        .mapToLong(component -> component instanceof Consumer<?, ?> consumer
                                ? consumer.lag().values().stream()
                                        .mapToLong(Long::longValue)
                                        .sum()
                                : 0)
                        .sum());
        FunctionTimer.builder(
                        PREFIX + "produce.requests",
                        counters,
                        all -> all.produceRequests.sum(),
                        all -> all.produceNanos.doubleValue(),
                        TimeUnit.NANOSECONDS)
                .description("From a produce request to its answer")
                .tags(tags)
                .register(registry);
    }

    private void count(MeterRegistry registry, String name, String description, LongAdder count) {
        FunctionCounter.builder(PREFIX + name, count, LongAdder::doubleValue)
                .description(description)
                .tags(tags)
                .register(registry);
    }

    private void gauge(MeterRegistry registry, String name, String description, ToLongFunction<Tideline> value) {
        Gauge.builder(PREFIX + name, tideline, client -> (double) value.applyAsLong(client))
                .description(description)
                .tags(tags)
                .register(registry);
    }
}
