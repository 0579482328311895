package io.tideline.harness.history;

import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Repeats a step on a thread of its own, until it is closed or the step throws. */
public final class BackgroundLoop implements AutoCloseable {
    private final CompletableFuture<Void> running;
    private volatile boolean closed;

    public BackgroundLoop(String name, Duration rest, Runnable step) {
        this(name, rest, step, () -> {});
    }

    /** With something for the same thread to do at the end. */
    public BackgroundLoop(String name, Duration rest, Runnable step, Runnable end) {
        running = CompletableFuture.runAsync(
                () -> {
                    try {
                        while (!closed) {
                            step.run();
                            LockSupport.parkNanos(rest.toNanos());
                        }
                    } finally {
                        end.run();
                    }
                },
                task -> daemon(task, name).start());
    }

    public void requireNoFailure() {
        if (running.isDone()) {
            join();
        }
    }

    /** Lets the step under way be the last, without waiting for it. */
    public void stop() {
        closed = true;
    }

    /** Throws if a step has. */
    @Override
    public void close() {
        stop();
        join();
    }

    /**
     * Throws a new exception each time, since a close that follows a failure must not throw that same one. Its message has
     * every cause, because a build's summary shows no more.
     */
    private void join() {
        try {
            running.join();
        } catch (CompletionException e) {
            throw new CompletionException(
                    Stream.iterate(e.getCause(), Objects::nonNull, Throwable::getCause)
                            .map(Throwable::toString)
                            .collect(Collectors.joining(", from ")),
                    e.getCause());
        }
    }

    private static Thread daemon(Runnable task, String name) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        return thread;
    }
}
