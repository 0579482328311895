package io.tideline.log.replication;

import io.tideline.protocol.replica.ReplicaReport;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * A leader's part in a planned change of leader. It takes no more records, and tells the controller once all that it
 * took are committed. If the next epoch does not begin in time it takes records again, since writers are waiting.
 */
final class LeaderHandover {
    private static final long TIMEOUT_MILLIS = 2_000;
    private static final long RESEND_MILLIS = 300;

    private final Consumer<ReplicaReport.Kind> report;
    private final List<Runnable> waiting = new ArrayList<>();
    private boolean asked;
    private long ageMillis;
    private boolean reported;

    LeaderHandover(Consumer<ReplicaReport.Kind> report) {
        this.report = report;
    }

    boolean isAsked() {
        return asked;
    }

    boolean isDraining() {
        return asked && ageMillis < TIMEOUT_MILLIS;
    }

    /** A report counts only for the version that it was made under, so each new one needs another. */
    void update(boolean stillAsked) {
        asked = stillAsked;
        reported = false;
        if (!asked) {
            ageMillis = 0;
            release();
        }
    }

    void review(boolean allCommitted) {
        if (asked && !reported && (allCommitted || !isDraining())) {
            reported = true;
            report.accept(isDraining() ? ReplicaReport.Kind.DRAINED : ReplicaReport.Kind.NOT_DRAINED);
        }
    }

    void tick(long elapsedMillis) {
        if (asked) {
            boolean wasDraining = isDraining();
            ageMillis += elapsedMillis;
            reported &= ageMillis % RESEND_MILLIS >= elapsedMillis && wasDraining == isDraining();
            if (!isDraining()) {
                release();
            }
        }
    }

    /** Calls back once the draining is over, one way or the other. Returns an action that cancels the wait. */
    Runnable await(Runnable then) {
        waiting.add(then);
        if (!isDraining()) {
            release();
        }
        return () -> waiting.remove(then);
    }

    private void release() {
        List<Runnable> due = List.copyOf(waiting);
        waiting.clear();
        due.forEach(Runnable::run);
    }
}
