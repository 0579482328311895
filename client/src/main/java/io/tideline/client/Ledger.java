package io.tideline.client;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A producer's accounts: the memory that its records hold, and how each has ended. Safe for any thread. */
final class Ledger {
    private static final Logger LOG = LoggerFactory.getLogger(Ledger.class);
    private static final long LOG_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final int bufferBytes;
    private final Counts counts;

    /** Fair, so that small records cannot starve a large one. */
    private final Semaphore room;

    private @Nullable SendException firstFailure;
    private long loggedNanos = System.nanoTime() - LOG_INTERVAL_NANOS;

    Ledger(int bufferBytes, Counts counts) {
        this.bufferBytes = bufferBytes;
        this.counts = counts;
        this.room = new Semaphore(bufferBytes, true);
    }

    boolean hasWaiters() {
        return room.hasQueuedThreads();
    }

    boolean tryReserve(int bytes) {
        return room.tryAcquire(bytes);
    }

    boolean reserve(int bytes, Duration timeout) throws InterruptedException {
        return room.tryAcquire(bytes, timeout.toNanos(), TimeUnit.NANOSECONDS);
    }

    int bufferedBytes() {
        return bufferBytes - room.availablePermits();
    }

    /** A negative offset is unknown, and a negative time leaves the records their own. */
    void succeed(TopicPartition partition, List<Delivery> deliveries, long baseOffset, long appendTimeMillis) {
        release(deliveries);
        counts.sentRecords.add(deliveries.size());
        for (int i = 0; i < deliveries.size(); i++) {
            Delivery delivery = deliveries.get(i);
            delivery.complete(new Receipt(
                    partition,
                    baseOffset < 0 ? -1 : baseOffset + i,
                    appendTimeMillis < 0 ? delivery.timestampMillis() : appendTimeMillis));
        }
    }

    void fail(List<Delivery> deliveries, SendException.Outcome outcome, Throwable cause) {
        SendException failure = new SendException(outcome, cause);
        release(deliveries);
        counts.failedRecords.add(deliveries.size());
        note(failure);
        deliveries.forEach(delivery -> delivery.completeExceptionally(failure));
    }

    /** The first since the last call. */
    synchronized @Nullable SendException takeFailure() {
        SendException taken = firstFailure;
        firstFailure = null;
        return taken;
    }

    private synchronized void note(SendException failure) {
        if (firstFailure == null) {
            firstFailure = failure;
        }
        // For the program that looks at no future. An outage fails thousands alike.
        if (System.nanoTime() - loggedNanos >= LOG_INTERVAL_NANOS) {
            loggedNanos = System.nanoTime();
            LOG.warn("A send failed. {}", failure.getMessage());
        }
    }

    private void release(List<Delivery> deliveries) {
        int bytes = 0;
        for (Delivery delivery : deliveries) {
            bytes += delivery.reservedBytes();
        }
        room.release(bytes);
    }
}
