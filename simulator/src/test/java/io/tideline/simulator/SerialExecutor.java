package io.tideline.simulator;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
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

    /** To be called when it may no longer be blocked. */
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

    private void runOne() {
        scheduled = false;
        if (!tasks.isEmpty() && !blocked.getAsBoolean()) {
            tasks.remove().task().run();
            afterEach.run();
            wake();
        }
    }
}
