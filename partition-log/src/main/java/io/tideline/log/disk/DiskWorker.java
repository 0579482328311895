package io.tideline.log.disk;

import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Runs blocking work in order, away from the event loop, and hands each result back to the loop. */
public final class DiskWorker {
    /** Work that blocks on the disk. */
    public interface Task<T> {
        T run() throws IOException;
    }

    /** A {@link Task} with no result. */
    public interface Action {
        void run() throws IOException;
    }

    /** Trips at the first failed write. The workers of one store share it, and write nothing afterwards. */
    public static final class FailureHandler {
        private final AtomicBoolean tripped = new AtomicBoolean();
        private final Consumer<Throwable> stopNode;

        public FailureHandler(Consumer<Throwable> stopNode) {
            this.stopNode = stopNode;
        }

        /** Has the workers drop whatever they have not yet begun. */
        public void trip() {
            tripped.set(true);
        }
    }

    private final Executor thread;
    private final Executor loop;
    private final FailureHandler failureHandler;
    private final DiskProgress progress;
    private final Runnable pause;

    public DiskWorker(Executor thread, Executor loop, FailureHandler failureHandler, DiskProgress progress) {
        this(thread, loop, failureHandler, progress, () -> {});
    }

    /** {@code pause} is for {@link #giveWay}. */
    public DiskWorker(
            Executor thread, Executor loop, FailureHandler failureHandler, DiskProgress progress, Runnable pause) {
        this.pause = pause;
        this.progress = progress;
        this.thread = thread;
        this.loop = loop;
        this.failureHandler = failureHandler;
    }

    /**
     * Runs work that must succeed. A failure is never retried: the kernel may have dropped the pages that it could not
     * write, and a second sync would then succeed without them.
     */
    public <T> void require(Task<T> task, Consumer<T> then) {
        thread.execute(() -> {
            if (failureHandler.tripped.get()) {
                return;
            }
            try {
                T result = task.run();
                progress.step();
                loop.execute(() -> then.accept(result));
            } catch (Throwable failure) {
                if (!failureHandler.tripped.getAndSet(true)) {
                    failureHandler.stopNode.accept(failure);
                }
            }
        });
    }

    public void require(Action action, Runnable then) {
        require(
                () -> {
                    action.run();
                    return then;
                },
                Runnable::run);
    }

    /** Runs work such as a read, whose failure concerns only its caller. */
    public <T> void attempt(Task<T> task, Consumer<T> then, Consumer<IOException> otherwise) {
        this.<Runnable>require(
                () -> {
                    try {
                        T result = task.run();
                        return () -> then.accept(result);
                    } catch (IOException failure) {
                        return () -> otherwise.accept(failure);
                    } catch (OutOfMemoryError noBuffer) {
                        return () -> otherwise.accept(new IOException("there is no memory to read into", noBuffer));
                    }
                },
                Runnable::run);
    }

    /**
     * For a long task that can wait or be given up, so that it holds up neither records nor a node that is stopping.
     */
    public void giveWay() throws IOException {
        pause.run();
        if (failureHandler.tripped.get()) {
            throw new IOException("the node is stopping");
        }
    }

    /** For a long task to show that it is making progress. */
    public void step() {
        progress.step();
    }
}
