package io.tideline.client.internal.producer;

import io.tideline.client.Receipt;
import io.tideline.client.SendException;
import io.tideline.client.TopicPartition;
import io.tideline.client.internal.ClientCounters;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Bounds the memory that a producer's unacknowledged records hold, and completes their futures as it frees it. It
 * counts bytes and keeps no buffers. Safe for any thread.
 */
final class BufferPool {
    private static final Logger LOG = LoggerFactory.getLogger(BufferPool.class);
    private static final long LOG_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final int bufferBytes;
    private final ClientCounters counters;

    /** Fair, so that small records cannot starve a large one. */
    private final Semaphore room;

    private @Nullable SendException firstFailure;
    private long loggedNanos = System.nanoTime() - LOG_INTERVAL_NANOS;

    BufferPool(int bufferBytes, ClientCounters counters) {
        this.bufferBytes = bufferBytes;
        this.counters = counters;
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
    void succeed(TopicPartition partition, List<RecordFuture> deliveries, long baseOffset, long appendTimeMillis) {
        release(deliveries);
        counters.sentRecords.add(deliveries.size());
        for (int i = 0; i < deliveries.size(); i++) {
            RecordFuture delivery = deliveries.get(i);
            delivery.complete(new Receipt(
                    partition,
                    baseOffset < 0 ? -1 : baseOffset + i,
                    appendTimeMillis < 0 ? delivery.timestampMillis() : appendTimeMillis));
        }
    }

    void fail(List<RecordFuture> deliveries, SendException.Outcome outcome, Throwable cause) {
        SendException failure = new SendException(outcome, cause);
        release(deliveries);
        counters.failedRecords.add(deliveries.size());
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
        // Logged for programs that ignore the futures, and rate-limited, since an outage fails thousands of records.
        if (System.nanoTime() - loggedNanos >= LOG_INTERVAL_NANOS) {
            loggedNanos = System.nanoTime();
            LOG.warn("A send failed. {}", failure.getMessage());
        }
    }

    private void release(List<RecordFuture> deliveries) {
        int bytes = 0;
        for (RecordFuture delivery : deliveries) {
            bytes += delivery.reservedBytes();
        }
        room.release(bytes);
    }
}
