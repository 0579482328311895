package io.tideline.simulator;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/** A thread, or one direction of a connection: tasks in order, each after a delay, and none while it is blocked. */
final class SerialExecutor implements Executor {
    private final Clock clock;
    private final LongSupplier delayMicros;
    private final BooleanSupplier blocked;
    private final Runnable afterEach;
    private final Queue<Due> tasks = new ArrayDeque<>();
    private boolean scheduled;
    private boolean stopped;
    private boolean runningTask;

    private record Due(long atMicros, Runnable task) {}

    SerialExecutor(Clock clock, LongSupplier delayMicros, BooleanSupplier blocked, Runnable afterEach) {
        this.clock = clock;
        this.delayMicros = delayMicros;
        this.blocked = blocked;
        this.afterEach = afterEach;
    }

    @Override
    public void execute(Runnable task) {
        if (!stopped) {
            tasks.add(new Due(clock.nowNanos() / 1000 + delayMicros.getAsLong(), task));
            wake();
        }
    }

    /** Returns the way to cancel the task. */
    Runnable schedule(Runnable task, long delayMillis) {
        AtomicBoolean cancelled = new AtomicBoolean();
        Runnable unlessCancelled = () -> {
            if (!cancelled.get()) {
                task.run();
            }
        };
        clock.afterMillis(delayMillis, () -> {
            if (!cancelled.get()) {
                execute(unlessCancelled);
            }
        });
        return () -> cancelled.set(true);
    }

    /** Runs a task after each period, counted from the end of its last run. Returns the way to cancel it. */
    Runnable every(long periodMillis, Runnable task) {
        AtomicBoolean cancelled = new AtomicBoolean();
        repeat(periodMillis, task, cancelled);
        return () -> cancelled.set(true);
    }

    /** Whether the caller is on this thread. */
    boolean isRunningTask() {
        return runningTask;
    }

    /** To be called when whatever blocked it may have ended. */
    void wake() {
        if (!scheduled && !tasks.isEmpty()) {
            scheduled = true;
            clock.afterMicros(Math.max(0, tasks.element().atMicros() - clock.nowNanos() / 1000), this::runOne);
        }
    }

    void stop() {
        stopped = true;
        tasks.clear();
    }

    private void repeat(long periodMillis, Runnable task, AtomicBoolean cancelled) {
        clock.afterMillis(
                periodMillis,
                () -> execute(() -> {
                    if (!cancelled.get()) {
                        task.run();
                        repeat(periodMillis, task, cancelled);
                    }
                }));
    }

    private void runOne() {
        scheduled = false;
        if (!tasks.isEmpty() && !blocked.getAsBoolean()) {
            runningTask = true;
            tasks.remove().task().run();
            runningTask = false;
            afterEach.run();
            wake();
        }
    }
}
