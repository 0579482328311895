package io.tideline.broker.listener;

import io.netty.util.concurrent.EventExecutor;
import io.tideline.broker.config.ListenerLimits;
import io.tideline.broker.listener.ListenerMeters.Cause;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;

/**
 * Limits a node's client connections and the off-heap memory that they hold. Safe for any thread.
 *
 * <p>From half of the limit, memory is tight: connections take one request at a time, fetches return little, and a
 * client that has stopped reading is closed. So is one that is a second behind with sending a request, if requests hold
 * over a quarter of the limit. At the limit there is no such second of grace. Fetch responses stay within
 * {@link FetchMemory}, so there are always other connections to close before one that is reading a response.
 */
final class ConnectionQuotas {
    /** A shorter wait for a client is normal, and does not count as a stall. */
    private static final long STALL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final long TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long SWEEP_MILLIS = 100;

    private record Usage(ConnectionMemory memory, long bytes, long fetchBytes, long waitNanos) {
        long ungrantedBytes() {
            return bytes - fetchBytes;
        }

        long stallNanos() {
            return waitNanos < STALL_NANOS ? 0 : waitNanos;
        }
    }

    private final ListenerLimits limits;
    private final EventExecutor timer;
    private final FetchMemory fetches;
    private final RequestMemory requests;
    private final ConnectionTable connections;
    private final AtomicLong heldBytes = new AtomicLong();
    private final AtomicBoolean sweepIsDue = new AtomicBoolean();

    ConnectionQuotas(ListenerLimits limits, EventExecutor timer) {
        this.limits = limits;
        this.timer = timer;
        this.fetches = new FetchMemory(this, limits.maxMemoryBytes());
        this.requests = new RequestMemory(limits.maxCopiedBytes(), this::sweepSoon);
        this.connections = new ConnectionTable(limits.connections());
    }

    FetchMemory fetches() {
        return fetches;
    }

    RequestMemory requests() {
        return requests;
    }

    ConnectionTable connections() {
        return connections;
    }

    long heldBytes() {
        return heldBytes.get();
    }

    boolean isTight() {
        return room() <= 0;
    }

    /** What may be taken before memory is tight. */
    long room() {
        return limits.maxMemoryBytes() / 2 - heldBytes.get();
    }

    /** Charges memory, or releases it if negative. */
    void take(long bytes) {
        long total = heldBytes.addAndGet(bytes);
        if (bytes > 0 && total - fetches.excessBytes() > limits.maxMemoryBytes()) {
            shed(Usage::bytes, fetches::excessBytes, limits.maxMemoryBytes() * 3 / 4, 0);
        }
        if (bytes > 0 && isTight()) {
            sweepSoon();
        }
    }

    void sweepSoon() {
        if (!timer.isShuttingDown() && sweepIsDue.compareAndSet(false, true)) {
            timer.schedule(this::sweep, SWEEP_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private void sweep() {
        sweepIsDue.set(false);
        boolean wasTight = isTight();
        if (wasTight) {
            // Memory in Fetch responses is no reason to close a client that is sending.
            shed(Usage::ungrantedBytes, fetches::heldBytes, limits.maxMemoryBytes() / 4, TIMEOUT_NANOS);
        }
        // Requests do not wake a waiting Fetch when they release memory, which keeps that lock off their path.
        fetches.admitWaiting();
        if (wasTight || fetches.waiting() > 0) {
            long harmlessBytes = wasTight ? 0 : fetches.harmlessBytes();
            connections.all().stream()
                    .filter(one -> one.hasStoppedReading() && one.fetchBytes() > harmlessBytes && !one.isEvicted())
                    .forEach(ConnectionQuotas::evict);
        }
        requests.interruptHolders();
        if (isTight() || fetches.waiting() > 0 || requests.waiting() > 0) {
            sweepSoon();
        }
    }

    /**
     * Closes connections: first those that have stalled longest, then those that hold the most besides Fetch responses.
     *
     * @param counted the part of a connection's memory that is to be reduced
     * @param uncounted the part of the total that is left out
     */
    private synchronized void shed(
            ToLongFunction<Usage> counted, LongSupplier uncounted, long downToBytes, long leastWaitNanos) {
        long nowNanos = timer.ticker().nanoTime();
        long left = heldBytes.get() - uncounted.getAsLong();
        List<Usage> candidates = new ArrayList<>();
        for (ConnectionMemory memory : connections.all()) {
            Usage one = new Usage(memory, memory.bytes(), memory.fetchBytes(), memory.waitNanos(nowNanos));
            if (memory.isEvicted()) {
                left -= counted.applyAsLong(one);
            } else if (counted.applyAsLong(one) > 0 && one.waitNanos() >= leastWaitNanos) {
                candidates.add(one);
            }
        }
        candidates.sort(Comparator.comparingLong(Usage::stallNanos)
                .thenComparingLong(Usage::ungrantedBytes)
                .reversed());
        for (Iterator<Usage> next = candidates.iterator(); left > downToBytes && next.hasNext(); ) {
            Usage victim = next.next();
            evict(victim.memory());
            left -= counted.applyAsLong(victim);
        }
    }

    private static void evict(ConnectionMemory memory) {
        memory.evict(
                Cause.MEMORY,
                "it holds %d bytes, and the node is short of memory for clients".formatted(memory.bytes()));
    }
}
