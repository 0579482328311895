package io.tideline.broker.peer;

import io.tideline.metadata.liveness.StallClock;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * The control plane's event loop, timers, clocks and disk queue, as its deciding classes see them. A task that throws
 * stops the node.
 */
public interface ControlScheduler {
    /** Work that waits for the disk. */
    interface DiskTask {
        void run() throws IOException;
    }

    /** A task that is due later. */
    interface ScheduledTask {
        /** Once this has returned on the loop, the task does not run again. */
        void cancel();
    }

    /** Queues a task, from any thread. It is dropped if the node has stopped. */
    void execute(Runnable task);

    ScheduledTask after(long delayMillis, Runnable task);

    /** The first run is one period from now. */
    ScheduledTask every(long periodMillis, Runnable task);

    /**
     * Continues on the loop when a future completes. If it completes on the loop the callback runs at once, so that no
     * other event comes between. {@code failed} gets the cause, and not a {@code CompletionException}.
     */
    <T> void when(CompletableFuture<T> future, Consumer<T> completed, Consumer<Throwable> failed);

    /** Runs a task off the loop, after those given before it, and then {@code done} on the loop. */
    void onDisk(DiskTask task, Runnable done);

    /** The progress of the work given to {@link #onDisk}, in the form that a {@link StallClock} takes. */
    long diskProgress();

    /** Stops the node. */
    void fail(Throwable cause);

    /** Safe for any thread. */
    long monotonicMillis();

    /** This machine's time, which is only ever shown, and decides nothing. */
    long wallMillis();
}
