package io.tideline.broker.network;

import io.netty.channel.EventLoop;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * An event loop for state that must not be used once a change to it has failed half way. Netty would log the exception
 * and go on; here it stops the node, and no later task runs.
 */
public final class GuardedLoop implements Executor {
    private final EventLoop loop;
    private final Consumer<Throwable> stopNode;
    private volatile boolean halted;

    public GuardedLoop(EventLoop loop, Consumer<Throwable> stopNode) {
        this.loop = loop;
        this.stopNode = stopNode;
    }

    /** For registering channels, whose handlers must then go through {@link #runHere}. */
    public EventLoop eventLoop() {
        return loop;
    }

    @Override
    public void execute(Runnable task) {
        try {
            loop.execute(() -> runHere(task));
        } catch (RejectedExecutionException shutDown) {
            if (!halted) {
                throw shutDown;
            }
        }
    }

    public Future<?> schedule(Runnable task, long delayMillis) {
        return loop.schedule(() -> runHere(task), delayMillis, TimeUnit.MILLISECONDS);
    }

    /** Runs a task at once, for a caller that is on the loop already. */
    public void runHere(Runnable task) {
        if (halted) {
            return;
        }
        try {
            task.run();
        } catch (Throwable failure) {
            fail(failure);
        }
    }

    public void fail(Throwable failure) {
        halted = true;
        stopNode.accept(failure);
    }

    /** Drops every task from now on, and waits for the one that is running. Not for the loop itself. */
    public void halt() {
        halted = true;
        loop.submit(() -> {}).awaitUninterruptibly();
    }
}
