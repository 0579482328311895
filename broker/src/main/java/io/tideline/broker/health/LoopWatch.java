package io.tideline.broker.health;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Measures how long an event loop keeps a task waiting. One thread calls {@link #probe}; any may call
 * {@link #whyStuck}.
 */
public final class LoopWatch {
    public static final long PROBE_MILLIS = 250;
    private static final long STALL_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    /**
     * Counted in probes rather than by a clock, so that a process that was suspended as a whole does not count as
     * stuck.
     */
    private static final long PROBES_UNTIL_STUCK = 30_000 / PROBE_MILLIS;

    private final String name;
    private final Executor loop;
    private final Timer delays;
    private final Counter stalls;
    private final AtomicLong probesWaiting = new AtomicLong();

    public LoopWatch(String name, Executor loop, MeterRegistry meters) {
        this.name = name;
        this.loop = loop;
        this.delays = Timer.builder("tideline.loop.delay")
                .description("How long a probe waited for an event loop")
                .tag("loop", name)
                .register(meters);
        this.stalls = Counter.builder("tideline.loop.stalls")
                .description("Probes that waited for more than 200 ms")
                .tag("loop", name)
                .register(meters);
    }

    public void probe() {
        if (probesWaiting.getAndIncrement() == 0) {
            long sentNanos = System.nanoTime();
            loop.execute(() -> {
                long waitedNanos = System.nanoTime() - sentNanos;
                delays.record(waitedNanos, TimeUnit.NANOSECONDS);
                stalls.increment(waitedNanos > STALL_NANOS ? 1 : 0);
                probesWaiting.set(0);
            });
        }
    }

    public Optional<String> whyStuck() {
        return probesWaiting.get() > PROBES_UNTIL_STUCK
                ? Optional.of("the " + name + " loop has run nothing for 30 seconds")
                : Optional.empty();
    }
}
