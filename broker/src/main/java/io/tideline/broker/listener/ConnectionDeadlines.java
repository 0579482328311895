package io.tideline.broker.listener;

import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Future;
import io.tideline.broker.config.ListenerLimits;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One connection's deadlines for logging in and for sending the rest of a request. Owned by its event loop. */
final class ConnectionDeadlines {
    private static final long NEVER = Long.MAX_VALUE;

    private final EventExecutor loop;
    private final Runnable wake;
    private final long requestNanos;
    private long loginDueNanos;
    private long requestDueNanos = NEVER;
    private long alarmNanos = NEVER;
    private @Nullable Future<?> alarm;

    /** With {@code needsLogin}, the login timeout starts now. */
    ConnectionDeadlines(EventExecutor loop, ListenerLimits limits, boolean needsLogin, Runnable wake) {
        this.loop = loop;
        this.wake = wake;
        this.requestNanos = limits.requestTimeout().toNanos();
        this.loginDueNanos = needsLogin ? now() + limits.loginTimeout().toNanos() : NEVER;
        wakeBy(loginDueNanos);
    }

    long now() {
        return loop.ticker().nanoTime();
    }

    void onLoggedIn() {
        loginDueNanos = NEVER;
    }

    /** Starts the receive timeout of a partly read request, unless it is running. */
    void awaitRequest() {
        requestDueNanos = Math.min(requestDueNanos, now() + requestNanos);
    }

    /**
     * The share of the receive timeout for this many of a request's bytes. A client that keeps that pace finishes in
     * time.
     */
    long nanosFor(int bytes, int requestBytes) {
        return (long) ((double) requestNanos * bytes / Math.max(1, requestBytes));
    }

    /** Stops the receive timeout, because the request is complete or the node is not reading. */
    void forgetRequest() {
        requestDueNanos = NEVER;
    }

    /** Describes the deadline that has passed, if any. Otherwise schedules a wake-up for the next one. */
    Optional<String> review() {
        long dueNanos = Math.min(loginDueNanos, requestDueNanos);
        if (dueNanos != NEVER && dueNanos <= now()) {
            return Optional.of(
                    dueNanos == loginDueNanos
                            ? "it has not logged in within 'login.timeout.ms'"
                            : "it has not finished a request within 'request.receive.timeout.ms'");
        }
        wakeBy(dueNanos);
        return Optional.empty();
    }

    /** An earlier alarm is kept, so a busy connection schedules one for many requests. */
    void wakeBy(long nanos) {
        if (nanos < alarmNanos) {
            cancel();
            alarmNanos = nanos;
            alarm = loop.schedule(
                    () -> {
                        alarmNanos = NEVER;
                        wake.run();
                    },
                    nanos - now(),
                    TimeUnit.NANOSECONDS);
        }
    }

    void cancel() {
        if (alarm != null) {
            alarm.cancel(false);
        }
    }
}
