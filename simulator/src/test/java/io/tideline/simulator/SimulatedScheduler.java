package io.tideline.simulator;

import io.tideline.broker.peer.ControlScheduler;
import io.tideline.broker.startup.DecommissionedException;
import io.tideline.metadata.liveness.StallClock;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

/**
 * A process's control loop and the thread that writes its data folder. A node may stop itself here because it has been
 * decommissioned. Any other failure fails the run.
 */
final class SimulatedScheduler implements ControlScheduler {
    private final World world;
    private final NodeProcess process;
    private final SerialExecutor loop;
    private final SerialExecutor disk;
    private long diskTasksGiven;
    private long diskTasksDone;
    private boolean failed;

    SimulatedScheduler(World world, NodeProcess process, SerialExecutor loop, SerialExecutor disk) {
        this.world = world;
        this.process = process;
        this.loop = loop;
        this.disk = disk;
    }

    /** For a caller that is on the loop. */
    void run(Runnable task) {
        if (!failed) {
            try {
                task.run();
            } catch (RuntimeException | AssertionError failure) {
                fail(failure);
            }
        }
    }

    @Override
    public void execute(Runnable task) {
        loop.execute(() -> run(task));
    }

    @Override
    public ScheduledTask after(long delayMillis, Runnable task) {
        return loop.schedule(() -> run(task), delayMillis)::run;
    }

    @Override
    public ScheduledTask every(long periodMillis, Runnable task) {
        return loop.every(periodMillis, () -> run(task))::run;
    }

    @Override
    public <T> void when(CompletableFuture<T> future, Consumer<T> completed, Consumer<Throwable> failed) {
        future.whenComplete((value, failure) -> {
            Runnable next = failure == null
                    ? () -> completed.accept(value)
                    : () -> failed.accept(failure instanceof CompletionException ? failure.getCause() : failure);
            if (loop.isRunningTask()) {
                run(next);
            } else {
                execute(next);
            }
        });
    }

    @Override
    public void onDisk(DiskTask task, Runnable done) {
        diskTasksGiven++;
        disk.execute(() -> {
            try {
                task.run();
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
            diskTasksDone++;
            execute(done);
        });
    }

    @Override
    public long diskProgress() {
        return diskTasksDone == diskTasksGiven ? StallClock.IDLE : diskTasksDone;
    }

    /** It acts in an event of its own, since a future would swallow what is thrown from its callback. */
    @Override
    public void fail(Throwable cause) {
        failed = true;
        world.clock.afterMillis(0, () -> {
            if (!(cause instanceof DecommissionedException)) {
                throw new AssertionError("Node " + process.host.id + " stopped: " + cause, cause);
            }
            process.host.replace(process);
        });
    }

    @Override
    public long monotonicMillis() {
        return world.clock.nowMillis();
    }

    @Override
    public long wallMillis() {
        return world.wallMillis() + process.host.clockErrorMillis;
    }
}
