package io.tideline.protocol;

import org.jspecify.annotations.Nullable;

/**
 * Asserts, in production, that only one thread uses some state. The first thread to call {@link #check} becomes the
 * owner, so the state may be constructed anywhere, and one thread may own everything, as in the simulator.
 */
public final class ThreadOwner {
    private final String state;
    // Not volatile: a thread that does not find itself here looks again under the lock.
    private @Nullable Thread owner;

    /** @param state what is owned, for the error message, such as "the journal" */
    public ThreadOwner(String state) {
        this.state = state;
    }

    /** Breaks an {@link Invariant} if another thread is the owner. */
    public void check() {
        if (owner != Thread.currentThread()) {
            claim();
        }
    }

    /**
     * Makes the next thread that calls {@link #check} the owner. This is for a handover, such as from recovery to an
     * event loop. Call it on the owner, or after the owner has ended.
     */
    public synchronized void release() {
        owner = null;
    }

    private synchronized void claim() {
        Thread current = Thread.currentThread();
        if (owner != null) {
            Invariant.check(
                    owner == current,
                    "thread " + current.getName() + " used " + state + ", which thread " + owner.getName() + " owns");
        }
        owner = current;
    }
}
