package io.tideline.coordinator.runtime;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Timers on a clock that moves only in {@link #advance}. */
public final class Timers {
    public final class Timer {
        private final Runnable task;
        private long dueMillis;
        private long order;

        private Timer(Runnable task) {
            this.task = task;
        }

        /** Replaces any earlier deadline. */
        public void setAfter(long delayMillis) {
            cancel();
            dueMillis = nowMillis + delayMillis;
            order = ++settings;
            running.add(this);
        }

        public boolean isSet() {
            return running.contains(this);
        }

        public void cancel() {
            running.remove(this);
        }
    }

    private final NavigableSet<Timer> running = new TreeSet<>(
            Comparator.<Timer>comparingLong(timer -> timer.dueMillis).thenComparingLong(timer -> timer.order));
    private long nowMillis;
    private long settings;

    /** Creates a timer that is not set yet. */
    public Timer of(Runnable task) {
        return new Timer(task);
    }

    public long nowMillis() {
        return nowMillis;
    }

    public boolean anyIsSet() {
        return !running.isEmpty();
    }

    public void advance(long millis) {
        nowMillis += millis;
        while (!running.isEmpty() && running.first().dueMillis <= nowMillis) {
            Timer due = running.first();
            due.cancel();
            due.task.run();
        }
    }
}
