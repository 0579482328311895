package io.tideline.coordinator.runtime;

import java.util.function.LongSupplier;

/**
 * The clock for client timeouts. It follows a monotonic clock, but advances by at most a maximum step between two
 * readings. A longer gap is a pause of the node itself, during which no client could be heard. So it must be read more
 * often than that while any timeout is running.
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

    /** Starts at 0. */
    public long nowMillis() {
        long readMillis = monotonicMillis.getAsLong();
        nowMillis += Math.min(readMillis - lastReadMillis, longestStepMillis);
        lastReadMillis = readMillis;
        return nowMillis;
    }
}
