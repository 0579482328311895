package io.tideline.protocol.text;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Logs a few lines in each period, and counts the rest, so that neither a fault nor a client can fill a disk.
 * Safe for any thread.
 */
public final class RateLimitedLog {
    private final int linesPerPeriod;
    private final long periodMillis;
    private final LongSupplier nowMillis;
    private final Consumer<String> log;

    /** Guarded by this, as are the fields below. */
    private final Set<String> subjects = new HashSet<>();

    private long periodStartMillis;
    private long linesInPeriod;
    private long omitted;

    public RateLimitedLog(int linesPerPeriod, Duration period, LongSupplier nowMillis, Consumer<String> log) {
        this.linesPerPeriod = linesPerPeriod;
        this.periodMillis = period.toMillis();
        this.nowMillis = nowMillis;
        this.log = log;
    }

    /** Uses the JVM's monotonic clock. */
    public RateLimitedLog(int linesPerPeriod, Duration period, Consumer<String> log) {
        this(linesPerPeriod, period, () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()), log);
    }

    public void add(Supplier<String> line) {
        add(line, () -> {});
    }

    /** {@code onOverflow} runs in place of the first line that a period has no room for. */
    public void add(Supplier<String> line, Runnable onOverflow) {
        long number = count();
        if (number <= linesPerPeriod) {
            log.accept(line.get());
        } else if (number == linesPerPeriod + 1L) {
            onOverflow.run();
        }
    }

    /** Logs at most one line about a subject in each period. */
    public synchronized void addOnce(String subject, Supplier<String> line) {
        beginPeriodIfDue();
        if (linesInPeriod < linesPerPeriod && !subjects.contains(subject)) {
            add(line);
            subjects.add(subject);
        }
    }

    /** How many lines have been left out since the last call. */
    public synchronized long takeOmitted() {
        long taken = omitted;
        omitted = 0;
        return taken;
    }

    /** Returns the line's number in its period, from 1. */
    private synchronized long count() {
        beginPeriodIfDue();
        if (++linesInPeriod > linesPerPeriod) {
            omitted++;
        }
        return linesInPeriod;
    }

    /** A period begins with its first line. A clock that is set back ends it too. */
    private void beginPeriodIfDue() {
        long now = nowMillis.getAsLong();
        if (linesInPeriod == 0 || Math.abs(now - periodStartMillis) >= periodMillis) {
            periodStartMillis = now;
            linesInPeriod = 0;
            subjects.clear();
        }
    }
}
