package io.tideline.log.replication;

import io.tideline.log.format.Stored;
import io.tideline.log.segment.Segment;
import io.tideline.log.store.LogStore;
import java.time.Duration;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one wrong clock from expiring data early. When the clock jumps ahead, by time that may not really have passed,
 * this moves the logs' stored times forward by as much. Owned by the event loop.
 */
final class ClockLeapCorrection {
    private static final Logger LOG = LoggerFactory.getLogger(ClockLeapCorrection.class);

    /** Allows for the error in a measured clock lag. */
    private static final long MARGIN_MILLIS = 5_000;

    /** An ordinary restart changes no time. */
    private static final long BRIEF_DOWNTIME_MILLIS = 60_000;

    /** With fewer, one wrong clock can be the cluster's. */
    private static final int CLOCKS_FOR_A_MAJORITY = 3;

    private static final int MAX_GAPS = 64;

    private final LogStore store;
    private final NodeClock clock;
    private final long lastRunMillis;
    private boolean hasStarted;

    /** Shifts that a crash would undo. */
    private int unsavedShifts;

    private long leaptMillis;

    ClockLeapCorrection(LogStore store, NodeClock clock) {
        this.store = store;
        this.clock = clock;
        this.lastRunMillis = Math.max(store.times().getRunningMillis(), lastWriteMillis());
    }

    /**
     * The time to store with a write. It is {@link Segment#UNKNOWN_TIME} for as long as a real time could hide a clock
     * gap from the next start.
     */
    long stampMillis() {
        boolean mayHideGap =
                unsavedShifts > 0 || (!hasStarted && clock.clusterSize() == 1 && downtimeMillis(store.nowMillis()) > 0);
        return clock.isTrusted() && !mayHideGap ? store.nowMillis() + clock.slackMillis() : Segment.UNKNOWN_TIME;
    }

    /** To be called between reading the clock and expiring anything by that reading. */
    void review() {
        if (!clock.isTrusted() || clock.clusterSize() == 0) {
            return;
        }
        long leapMillis = clock.leaptMillis() - leaptMillis;
        leaptMillis += leapMillis;
        // Read after the leap, so that it includes it.
        long nowMillis = store.nowMillis();
        Stored.Times before = store.times();
        OptionalLong lagMillis = before.getAreCompared() || clock.clusterSize() < CLOCKS_FOR_A_MAJORITY
                ? OptionalLong.empty()
                : clock.lagMillis();
        long downtimeMillis = !hasStarted && clock.clusterSize() == 1 ? downtimeMillis(nowMillis) : 0;
        hasStarted = true;
        store.setTimes(before.toBuilder()
                .setAreCompared(before.getAreCompared() || lagMillis.isPresent())
                .setRunningMillis(nowMillis)
                .build());

        long shiftMillis = Math.max(Math.max(leapMillis, lagMillis.orElse(0)), downtimeMillis);
        if (shiftMillis > 0 && !store.logs().isEmpty()) {
            Duration shift = Duration.ofSeconds(shiftMillis / 1000);
            if (shiftMillis == downtimeMillis) {
                LOG.info(
                        "The {} since this node was last known to run do not count towards retention, as no other node can vouch for its clock",
                        shift);
            } else {
                LOG.warn("This node's time has leapt forward by {}, which does not count towards retention", shift);
            }
            store.logs().forEach(log -> log.shiftTimesForward(nowMillis + MARGIN_MILLIS, shiftMillis));
            noteGap(nowMillis, shiftMillis);
            unsavedShifts++;
            store.checkpoint(() -> unsavedShifts--);
        } else if (lagMillis.isPresent()) {
            store.checkpoint(() -> {});
        }
    }

    /**
     * For times that are stored in records, and so cannot be moved: how much of the time since one may not have passed.
     */
    long skippedMillisSince(long storedMillis) {
        if (!hasStarted || clock.leaptMillis() != leaptMillis) {
            review();
        }
        long skippedMillis = 0;
        for (Stored.ClockGap gap : store.times().getGapsList()) {
            skippedMillis += Math.max(0, Math.min(gap.getLengthMillis(), gap.getEndMillis() - storedMillis));
        }
        return skippedMillis;
    }

    /** With too many gaps the two oldest are merged, which can only delay an expiry. */
    private void noteGap(long endMillis, long lengthMillis) {
        Stored.Times.Builder times = store.times().toBuilder();
        times.addGapsBuilder().setEndMillis(endMillis).setLengthMillis(lengthMillis);
        if (times.getGapsCount() > MAX_GAPS) {
            times.getGapsBuilder(1)
                    .setLengthMillis(times.getGaps(0).getLengthMillis()
                            + times.getGaps(1).getLengthMillis());
            times.removeGaps(0);
        }
        store.setTimes(times.build());
    }

    /** A lone node cannot tell a long stop from a clock that has been set ahead. */
    private long downtimeMillis(long nowMillis) {
        return lastRunMillis > 0 && nowMillis - lastRunMillis > BRIEF_DOWNTIME_MILLIS ? nowMillis - lastRunMillis : 0;
    }

    private long lastWriteMillis() {
        return store.logs().stream()
                .flatMap(log -> log.state().segmentsBelow(Long.MAX_VALUE).stream())
                .mapToLong(Segment::writtenMillis)
                .filter(millis -> millis != Segment.UNKNOWN_TIME)
                .max()
                .orElse(0);
    }
}
