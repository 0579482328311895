package io.tideline.metadata.liveness;

/**
 * Times work that waits and gets nowhere. It counts its caller's ticks and reads no clock, so a pause of the whole
 * process is not held against the disk.
 */
public final class StallClock {
    /** The progress of work when none is waiting. */
    public static final long IDLE = -1;

    private static final long LIMIT_MILLIS = 2000;

    private long lastProgress = IDLE;
    private long stalledMillis;

    /** {@code progress} is {@link #IDLE}, or a number that changes whenever the work gets on. */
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
