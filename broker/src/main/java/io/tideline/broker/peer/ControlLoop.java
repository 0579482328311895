package io.tideline.broker.peer;

import static java.util.Objects.requireNonNull;

import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.util.concurrent.ScheduledFuture;
import io.tideline.broker.network.Transport;
import io.tideline.broker.startup.StartupException;
import io.tideline.metadata.liveness.StallClock;
import io.tideline.metadata.records.MetadataFormat;
import io.tideline.protocol.Invariant;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * The control plane's one event loop, and the threads that wait on its behalf for the disk and for name lookups. A task
 * that throws has found a broken invariant or something for the operator to repair, and either stops the node.
 */
public final class ControlLoop implements ControlScheduler, AutoCloseable {
    private static final int MAX_WAITING_TASKS = 1024;
    private static final long CLOSE_WAIT_SECONDS = 5;

    private final EventLoopGroup group;
    private final EventLoop loop;
    private final ExecutorService disk;
    private final ExecutorService resolver;
    private final HostNames hostNames;
    private final Consumer<Throwable> fatal;
    private final AtomicLong diskSteps = new AtomicLong();
    private final AtomicBoolean stopped = new AtomicBoolean();

    /** {@code fatal} is called at most once, on any thread, and nothing runs here afterwards. */
    public ControlLoop(int nodeId, Consumer<Throwable> fatal) {
        this.group = Transport.newLoops("tideline-control-" + nodeId, 1);
        this.loop = group.next();
        this.disk = Transport.onDemand("tideline-control-disk-" + nodeId, 1, MAX_WAITING_TASKS);
        this.resolver = Transport.onDemand("tideline-resolver-" + nodeId, 4, MAX_WAITING_TASKS);
        this.hostNames = new HostNames(resolver, InetAddress::getByName);
        this.fatal = fatal;
    }

    @Override
    public void execute(Runnable task) {
        try {
            loop.execute(() -> run(task));
        } catch (RejectedExecutionException closed) {
            Invariant.check(stopped.get(), "the control loop ended before it was closed");
        }
    }

    @Override
    public ScheduledTask after(long delayMillis, Runnable task) {
        return cancellable(loop.schedule(() -> run(task), delayMillis, TimeUnit.MILLISECONDS));
    }

    @Override
    public ScheduledTask every(long periodMillis, Runnable task) {
        return cancellable(
                loop.scheduleWithFixedDelay(() -> run(task), periodMillis, periodMillis, TimeUnit.MILLISECONDS));
    }

    @Override
    public <T> void when(CompletableFuture<T> future, Consumer<T> completed, Consumer<Throwable> failed) {
        future.whenComplete((value, failure) -> {
            Runnable next = failure == null ? () -> completed.accept(value) : () -> failed.accept(unwrap(failure));
            if (loop.inEventLoop()) {
                run(next);
            } else {
                execute(next);
            }
        });
    }

    @Override
    public void onDisk(DiskTask task, Runnable done) {
        disk.execute(() -> run(() -> {
            try {
                diskSteps.incrementAndGet();
                task.run();
                diskSteps.incrementAndGet();
            } catch (IOException cause) {
                throw new UncheckedIOException(cause);
            }
            execute(done);
        }));
    }

    @Override
    public long diskProgress() {
        long steps = diskSteps.get();
        return steps % 2 == 0 ? StallClock.IDLE : steps;
    }

    @Override
    public void fail(Throwable cause) {
        if (stopped.compareAndSet(false, true)) {
            // It can turn up wherever metadata is read, and is for the operator to repair.
            fatal.accept(
                    cause instanceof MetadataFormat.TooNewException
                            ? new StartupException(requireNonNull(cause.getMessage()), cause)
                            : cause);
        }
    }

    @Override
    public long monotonicMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    @Override
    public long wallMillis() {
        return System.currentTimeMillis();
    }

    /** Closes every connection that is still on the loop. Blocks, so not for the loop itself. */
    @Override
    public void close() {
        stopped.set(true);
        group.shutdownGracefully(0, 0, TimeUnit.SECONDS).awaitUninterruptibly(CLOSE_WAIT_SECONDS, TimeUnit.SECONDS);
        resolver.shutdownNow();
        disk.shutdown();
        try {
            // The data folder must not be unlocked under a write.
            disk.awaitTermination(CLOSE_WAIT_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    EventLoop eventLoop() {
        return loop;
    }

    HostNames hostNames() {
        return hostNames;
    }

    void run(Runnable task) {
        if (!stopped.get()) {
            try {
                task.run();
            } catch (RuntimeException | Error failure) {
                fail(failure);
            }
        }
    }

    private static ScheduledTask cancellable(ScheduledFuture<?> scheduled) {
        return () -> scheduled.cancel(false);
    }

    private static Throwable unwrap(Throwable failure) {
        Throwable cause = failure.getCause();
        return failure instanceof CompletionException && cause != null ? cause : failure;
    }
}
