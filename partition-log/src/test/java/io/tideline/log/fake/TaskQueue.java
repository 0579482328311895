package io.tideline.log.fake;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;

/** A thread, or a wire, that moves only when the test says so. */
public final class TaskQueue implements Executor {
    private static final int MAX_ROUNDS = 100_000;

    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private boolean held;

    /** Runs the queues in turn until none that is not held has anything left, and says if any had. */
    public static boolean drain(List<TaskQueue> queues) {
        for (int round = 0; round < MAX_ROUNDS; round++) {
            boolean ran = false;
            for (TaskQueue queue : queues) {
                ran |= queue.runOne();
            }
            if (!ran) {
                return round > 0;
            }
        }
        throw new AssertionError("The work never ends");
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
    }

    public void hold() {
        held = true;
    }

    public void resume() {
        held = false;
    }

    public void clear() {
        tasks.clear();
    }

    public boolean runOne() {
        if (held || tasks.isEmpty()) {
            return false;
        }
        tasks.remove().run();
        return true;
    }
}
