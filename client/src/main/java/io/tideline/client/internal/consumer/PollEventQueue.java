package io.tideline.client.internal.consumer;

import io.tideline.client.TidelineException;
import io.tideline.client.internal.ClientLoop;
import java.time.Duration;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** What the loop leaves for the thread that polls: steps of a rebalance, which call the user, and failures to throw. */
final class PollEventQueue {
    private final Queue<Runnable> steps = new ConcurrentLinkedQueue<>();
    private final Queue<TidelineException> failures = new ConcurrentLinkedQueue<>();
    private final ClientLoop loop;
    private final FetchCursors cursors;
    private volatile @Nullable TidelineException permanentFailure;
    private volatile boolean waiting;
    private volatile long lastPollNanos = System.nanoTime();

    PollEventQueue(ClientLoop loop, FetchCursors cursors) {
        this.loop = loop;
        this.cursors = cursors;
    }

    /** Completes on the loop when a poll has run the step. What the step throws comes out of that poll. */
    CompletableFuture<Void> inPoll(Runnable step) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        steps.add(() -> {
            try {
                step.run();
            } finally {
                loop.execute(() -> done.complete(null));
            }
        });
        cursors.signal();
        return done;
    }

    /** A failure that is already queued is dropped, so that they do not pile up while the consumer does not poll. */
    void report(TidelineException failure) {
        if (failures.stream().noneMatch(earlier -> Objects.equals(earlier.getMessage(), failure.getMessage()))) {
            failures.add(failure);
            cursors.signal();
        }
    }

    /** Has every poll throw it, until this is called with null. */
    void reportAtEveryPoll(@Nullable TidelineException failure) {
        permanentFailure = failure;
        cursors.signal();
    }

    /** For the thread that polls. */
    void deliver() {
        // Read first, so that the steps that were left before it are run before it is thrown.
        TidelineException failure = permanentFailure;
        for (Runnable step = steps.poll(); step != null; step = steps.poll()) {
            step.run();
        }
        if (failure == null) {
            failure = failures.poll();
        }
        if (failure != null) {
            throw failure;
        }
    }

    /** For the thread that polls. Time that it spends in callbacks or deserializers counts as work. */
    void await(long nanos) throws InterruptedException {
        waiting = true;
        try {
            cursors.await(nanos);
        } finally {
            onPoll();
            waiting = false;
        }
    }

    void onPoll() {
        lastPollNanos = System.nanoTime();
    }

    boolean hasNotPolledFor(Duration time) {
        return !waiting && System.nanoTime() - lastPollNanos > time.toNanos();
    }
}
