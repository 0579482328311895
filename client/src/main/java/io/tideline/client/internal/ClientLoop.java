package io.tideline.client.internal;

import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.Future;
import io.tideline.client.TidelineException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The one thread of a producer, a consumer or an admin. It owns their connections and makes their decisions. */
public final class ClientLoop implements Executor {
    /** For work that would block a loop: DNS lookups, and salting a password. */
    public static final Executor BLOCKING_TASKS = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            1,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            new DefaultThreadFactory("tideline-aside", true));

    private static final Duration PAUSE_AFTER_DENIAL = Duration.ofSeconds(1);
    private static final long FIRST_PAUSE_MILLIS = 10;
    private static final long LONGEST_PAUSE_MILLIS = 250;

    private final EventLoopGroup group;
    private final EventLoop events;
    private final Set<ClientFuture<?>> pending = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    public ClientLoop(String role) {
        group = new MultiThreadIoEventLoopGroup(
                1, new DefaultThreadFactory("tideline-" + role, true), NioIoHandler.newFactory());
        events = group.next();
    }

    /** Grows with the failures in a row, and stays short, since it is added to every failover. */
    public static Duration pauseAfter(int failures) {
        long millis = Math.min(LONGEST_PAUSE_MILLIS, FIRST_PAUSE_MILLIS << Math.min(failures, 8));
        return Duration.ofMillis(ThreadLocalRandom.current().nextLong(millis * 3 / 4, millis + 1));
    }

    /** The same, but longer after an authorization failure, which lasts until somebody adds an ACL. */
    public static Duration pauseAfter(int failures, Throwable last) {
        return ClientErrors.isDenial(last) ? PAUSE_AFTER_DENIAL : pauseAfter(failures);
    }

    public static <T> CompletableFuture<List<T>> all(List<CompletableFuture<T>> parts) {
        return CompletableFuture.allOf(parts.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> parts.stream().map(CompletableFuture::join).toList());
    }

    public EventLoop events() {
        return events;
    }

    public boolean isCurrent() {
        return events.inEventLoop();
    }

    /** A task that comes after the close is dropped. */
    @Override
    public void execute(Runnable task) {
        try {
            events.execute(task);
        } catch (RejectedExecutionException e) {
            if (!closed) {
                throw e;
            }
        }
    }

    /** For this thread. Nothing that is scheduled runs after the close. */
    public ScheduledFuture<?> schedule(Runnable task, Duration delay) {
        return events.schedule(
                () -> {
                    if (!closed) {
                        task.run();
                    }
                },
                delay.toNanos(),
                TimeUnit.NANOSECONDS);
    }

    /** Starts work on this thread, for any other. The result is one to give to users, and fails at the close. */
    public <T> CompletableFuture<T> submit(Supplier<CompletableFuture<T>> work) {
        ClientFuture<T> result = new ClientFuture<>(this);
        pending.add(result);
        if (closed) {
            failPending();
        }
        execute(() -> start(work).whenComplete((value, failure) -> {
            pending.remove(result);
            settle(result, value, failure);
        }));
        return result;
    }

    /** For this thread. Tries until something other than a transient failure comes of it, or the time is up. */
    public <T> CompletableFuture<T> retry(String task, Duration limit, Supplier<CompletableFuture<T>> attempt) {
        return retry(task, limit, isOver -> attempt.get());
    }

    /** For an attempt that first waits for something, and must not go on if the time has run out by then. */
    public <T> CompletableFuture<T> retry(
            String task, Duration limit, Function<BooleanSupplier, CompletableFuture<T>> attempt) {
        return new Retry<>(task, limit, attempt, ClientErrors::isTransient).result;
    }

    /** With another test of which failures are worth a further attempt. */
    public <T> CompletableFuture<T> retryWhile(
            Predicate<Throwable> mayPass, String task, Duration limit, Supplier<CompletableFuture<T>> attempt) {
        return new Retry<T>(task, limit, isOver -> attempt.get(), mayPass).result;
    }

    /** Waits for the thread to end, unless called on it. */
    public void close(Runnable lastTask) {
        closed = true;
        execute(lastTask);
        Future<?> ended = group.shutdownGracefully(0, 1, TimeUnit.SECONDS);
        if (!isCurrent()) {
            ended.awaitUninterruptibly();
        }
        failPending();
    }

    private void failPending() {
        pending.forEach(result -> result.completeExceptionally(new TidelineException("The client has been closed.")));
        pending.removeIf(CompletableFuture::isDone);
    }

    private static <T> CompletableFuture<T> start(Supplier<CompletableFuture<T>> work) {
        try {
            return work.get();
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private static <T> void settle(CompletableFuture<T> result, @Nullable T value, @Nullable Throwable failure) {
        if (failure == null) {
            result.complete(value);
        } else {
            result.completeExceptionally(ClientErrors.causeOf(failure));
        }
    }

    private final class Retry<T> {
        private final CompletableFuture<T> result = new CompletableFuture<>();
        private final Function<BooleanSupplier, CompletableFuture<T>> attempt;
        private final Predicate<Throwable> isRetriable;
        private @Nullable Throwable lastFailure;
        private int failures;

        Retry(
                String task,
                Duration limit,
                Function<BooleanSupplier, CompletableFuture<T>> attempt,
                Predicate<Throwable> mayPass) {
            this.attempt = attempt;
            this.isRetriable = mayPass;
            ScheduledFuture<?> deadline = schedule(
                    () -> result.completeExceptionally(ClientErrors.timedOut(task, limit, lastFailure)), limit);
            result.whenComplete((value, failure) -> deadline.cancel(false));
            tryOnce();
        }

        private void tryOnce() {
            if (result.isDone()) {
                return;
            }
            start(() -> attempt.apply(result::isDone)).whenComplete((value, failure) -> {
                if (failure != null && isRetriable.test(ClientErrors.causeOf(failure))) {
                    lastFailure = ClientErrors.causeOf(failure);
                    schedule(this::tryOnce, pauseAfter(++failures));
                } else {
                    settle(result, value, failure);
                }
            });
        }
    }
}
