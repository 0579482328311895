package io.tideline.coordinator.runtime;

import java.util.function.LongSupplier;

/**
 * The time by which coordinators time their clients out. It follows a monotonic clock, however late a busy loop reads it,
 * but only up to a longest step between two readings. A longer gap is the node's own pause, during which no client could
 * be heard. So it has to be read more often than that while anything is being timed.
 */
public final class TimeoutClock {
    public static final long LONGEST_STEP_MILLIS = 1_000;

    private final LongSupplier monotonicMillis;
    private final long longestStepMillis;
    private long lastReadMillis;
    private long nowMillis;

    public TimeoutClock(LongSupplier monotonicMillis, long longestStepMillis) {
        this.monotonicMillis = monotonicMillis;
        this.longestStepMillis = longestStepMillis;
        this.lastReadMillis = monotonicMillis.getAsLong();
    }

    /** Counts from 0. */
    public long nowMillis() {
        long readMillis = monotonicMillis.getAsLong();
        nowMillis += Math.min(readMillis - lastReadMillis, longestStepMillis);
        lastReadMillis = readMillis;
        return nowMillis;
    }
}
