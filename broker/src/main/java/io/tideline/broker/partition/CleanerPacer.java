package io.tideline.broker.partition;

import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/**
 * Throttles each log cleaner to a third of its time while records are being written, on a machine with few cores. The
 * kernel would let a cleaner run for milliseconds at a stretch, and a write needs a core several times on its way. Safe
 * for any thread.
 */
final class CleanerPacer {
    private static final int MOST_CORES_TO_NEED_IT = 4;
    private static final long SLICE_NANOS = TimeUnit.MICROSECONDS.toNanos(500);
    private static final long LONGEST_REST_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long QUIET_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final boolean isNeeded;
    private final LongSupplier nanoTime;
    private final LongConsumer rest;
    private final ThreadLocal<Long> sliceStart;
    private volatile long lastWriteNanos;

    CleanerPacer(int cores, LongSupplier nanoTime, LongConsumer rest) {
        this.isNeeded = cores <= MOST_CORES_TO_NEED_IT;
        this.nanoTime = nanoTime;
        this.rest = rest;
        this.sliceStart = ThreadLocal.withInitial(nanoTime::getAsLong);
        this.lastWriteNanos = nanoTime.getAsLong() - QUIET_NANOS;
    }

    /** Wraps the journal's executor, and counts each of its tasks as write activity. */
    Executor watching(Executor journal) {
        return task -> {
            lastWriteNanos = nanoTime.getAsLong();
            journal.execute(task);
        };
    }

    void pause() {
        long now = nanoTime.getAsLong();
        long workedNanos = now - sliceStart.get();
        if (isNeeded && workedNanos >= SLICE_NANOS) {
            if (now - lastWriteNanos < QUIET_NANOS) {
                rest.accept(Math.min(2 * workedNanos, LONGEST_REST_NANOS));
            }
            sliceStart.set(nanoTime.getAsLong());
        }
    }
}
