package io.tideline.broker.access;

import io.tideline.broker.listener.Caller;
import io.tideline.metadata.access.Operation;
import io.tideline.metadata.access.ResourceType;
import io.tideline.metadata.topic.UserText;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Logs what was denied, at a rate that no client can fill a disk with. For any thread. */
final class DenialLog {
    static final int LINES_PER_PERIOD = 20;
    static final Duration PERIOD = Duration.ofSeconds(10);

    private final LongSupplier nanoClock;
    private final Consumer<String> log;

    /** Guarded by this, as are the counts. */
    private long periodStartNanos;

    private int lines;
    private long leftOut;

    DenialLog(LongSupplier nanoClock, Consumer<String> log) {
        this.nanoClock = nanoClock;
        this.log = log;
        this.periodStartNanos = nanoClock.getAsLong();
    }

    void add(Caller caller, String api, Operation operation, ResourceType type, String name) {
        long unlogged;
        synchronized (this) {
            long nowNanos = nanoClock.getAsLong();
            if (nowNanos - periodStartNanos >= PERIOD.toNanos()) {
                periodStartNanos = nowNanos;
                lines = 0;
            }
            if (lines == LINES_PER_PERIOD) {
                leftOut++;
                return;
            }
            lines++;
            unlogged = leftOut;
            leftOut = 0;
        }
        log.accept("Denied %s on %s %s to %s from %s, in %s%s"
                .formatted(
                        operation,
                        type,
                        UserText.quote(name),
                        UserText.quote(caller.principal()),
                        caller.address(),
                        api,
                        unlogged == 0 ? "" : ", after " + unlogged + " denials that were not logged"));
    }
}
