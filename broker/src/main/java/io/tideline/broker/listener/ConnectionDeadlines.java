package io.tideline.broker.listener;

import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Future;
import io.tideline.broker.config.ListenerLimits;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The times by which one connection's client has to have logged in, and to have finished a request. Owned by its event loop. */
final class ConnectionDeadlines {
    private static final long NEVER = Long.MAX_VALUE;

    private final EventExecutor loop;
    private final Runnable wake;
    private final long requestNanos;
    private long loginDueNanos;
    private long requestDueNanos = NEVER;
    private long alarmNanos = NEVER;
    private @Nullable Future<?> alarm;

    /** With {@code needsLogin}, the time for that starts now. */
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

    /** The node is reading a request that has begun. */
    void awaitRequest() {
        requestDueNanos = Math.min(requestDueNanos, now() + requestNanos);
    }

    /** The part of the time for a request that these of its bytes stand for. A client that keeps that pace finishes in time. */
    long nanosFor(int bytes, int requestBytes) {
        return (long) ((double) requestNanos * bytes / Math.max(1, requestBytes));
    }

    /** The request is whole, or the node is not reading it. */
    void forgetRequest() {
        requestDueNanos = NEVER;
    }

    /** Says which has passed, if one has, and otherwise sees to it that the connection is woken when one does. */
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

    /** An alarm that is set stays, so a busy connection sets one for many requests. */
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
