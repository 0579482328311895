package io.tideline.metadata.liveness;

/**
 * Measures how long waiting work has made no progress. It counts its caller's ticks and reads no clock, so a pause of
 * the whole process does not count as a stalled disk.
 */
public final class StallClock {
    /** The progress of work when none is waiting. */
    public static final long IDLE = -1;

    private static final long LIMIT_MILLIS = 2000;

    private long lastProgress = IDLE;
    private long stalledMillis;

    /** {@code progress} is {@link #IDLE}, or a number that changes whenever the work makes progress. */
    public void tick(long elapsedMillis, long progress) {
        if (progress == IDLE) {
            stalledMillis = 0;
        } else {
            stalledMillis = (progress == lastProgress ? stalledMillis : 0) + elapsedMillis;
        }
        lastProgress = progress;
    }

    public boolean isStalled() {
        return stalledMillis >= LIMIT_MILLIS;
    }
}
