package io.tideline.broker.listener;

import java.util.concurrent.atomic.AtomicLong;

/** One connection's entry in the {@link Census}: the memory that it holds, and since when its client is the cause. */
final class Footprint {
    private static final long NEVER = Long.MAX_VALUE;

    private final Census census;
    private final String address;
    private final Runnable onEvicted;
    private final AtomicLong bytes = new AtomicLong();
    private volatile long waitingSinceNanos = NEVER;
    private volatile boolean evicted;

    /** Of the event loop. */
    private long inputBytes;

    /** {@code onEvicted} is called on any thread. */
    Footprint(Census census, String address, Runnable onEvicted) {
        this.census = census;
        this.address = address;
        this.onEvicted = onEvicted;
    }

    String address() {
        return address;
    }

    long bytes() {
        return bytes.get();
    }

    /** Negative for what is given back. For any thread, also once the connection has closed. */
    void take(long moreBytes) {
        if (moreBytes != 0) {
            bytes.addAndGet(moreBytes);
            census.take(moreBytes);
        }
    }

    /** Takes as much of it as there is room for, and returns that. No one connection gets all that is left. */
    int takeUpTo(int wantedBytes) {
        int granted = (int) Math.max(0, Math.min(wantedBytes, census.room() / 4));
        take(granted);
        return granted;
    }

    /** Sets what has been read and is no request yet. */
    void holdInput(long heldBytes) {
        long more = heldBytes - inputBytes;
        inputBytes = heldBytes;
        take(more);
    }

    void waitForClient(long nowNanos) {
        waitingSinceNanos = Math.min(waitingSinceNanos, nowNanos);
    }

    void stopWaiting() {
        waitingSinceNanos = NEVER;
    }

    long waitNanos(long nowNanos) {
        return Math.max(0, nowNanos - Math.min(nowNanos, waitingSinceNanos));
    }

    void evict() {
        evicted = true;
        onEvicted.run();
    }

    boolean isEvicted() {
        return evicted;
    }
}
