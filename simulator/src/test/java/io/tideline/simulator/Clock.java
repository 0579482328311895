package io.tideline.simulator;

import java.util.PriorityQueue;
import java.util.function.BooleanSupplier;

/** Simulated time, and everything that is due in it. One seed gives one order of events. */
final class Clock {
    private record Event(long dueMicros, long number, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return dueMicros != other.dueMicros
                    ? Long.compare(dueMicros, other.dueMicros)
                    : Long.compare(number, other.number);
        }
    }

    private static final int MAX_EVENTS = 3_000_000;

    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private long nowMicros;
    private long scheduled;
    private long digest;

    long nowMillis() {
        return nowMicros / 1000;
    }

    long nowNanos() {
        return nowMicros * 1000;
    }

    /** Differs between any two runs whose events did. */
    long digest() {
        return digest;
    }

    void afterMicros(long delay, Runnable action) {
        events.add(new Event(nowMicros + delay, scheduled++, action));
    }

    void afterMillis(long delay, Runnable action) {
        afterMicros(delay * 1000, action);
    }

    void run(long millis) {
        long end = nowMicros + millis * 1000;
        while (!events.isEmpty() && events.peek().dueMicros() <= end) {
            Event event = events.remove();
            nowMicros = event.dueMicros();
            digest = digest * 31 + nowMicros + event.number();
            event.action().run();
            if (scheduled > MAX_EVENTS) {
                throw new AssertionError("The work never ends");
            }
        }
        nowMicros = end;
    }

    /** Returns whether the condition came to hold within the limit. */
    boolean runUntil(BooleanSupplier condition, long limitMillis) {
        for (long waited = 0; waited < limitMillis; waited += 100) {
            if (condition.getAsBoolean()) {
                return true;
            }
            run(100);
        }
        return false;
    }
}
