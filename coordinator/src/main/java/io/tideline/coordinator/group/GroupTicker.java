package io.tideline.coordinator.group;

import io.tideline.coordinator.group.state.GroupConfig;
import io.tideline.coordinator.runtime.CoordinatorContext;
import io.tideline.coordinator.runtime.TimeoutClock;
import java.util.Collection;

/** Tells a node's coordinators how much time has passed, for as long as they time anything. Owned by the partitions' loop. */
final class GroupTicker {
    private static final long TICK_MILLIS = 50;

    private final CoordinatorContext host;
    private final Collection<GroupCoordinator> coordinators;
    private final TimeoutClock clock;

    /** The time that the coordinators have been told. */
    private long toldMillis;

    private boolean isScheduled;

    /** {@code coordinators} is a view, which follows the node's leaderships. */
    GroupTicker(GroupConfig config, CoordinatorContext host, Collection<GroupCoordinator> coordinators) {
        this.host = host;
        this.coordinators = coordinators;
        this.clock = new TimeoutClock(host::monotonicMillis, longestStepMillis(config));
    }

    /** To be called when a timer may have been set. */
    void keepTicking() {
        if (!isScheduled) {
            toldMillis = clock.nowMillis();
            schedule();
        }
    }

    /** To be called before a request. If that overtook a late tick, the timers that it set would run out early. */
    void catchUp() {
        if (isScheduled && clock.nowMillis() - toldMillis > TICK_MILLIS) {
            passTime();
        }
    }

    private void schedule() {
        isScheduled = true;
        host.schedule(this::tick, TICK_MILLIS);
    }

    private void tick() {
        if (passTime()) {
            schedule();
        } else {
            isScheduled = false;
        }
    }

    /** Returns whether anything is still being timed. */
    private boolean passTime() {
        long elapsedMillis = clock.nowMillis() - toldMillis;
        toldMillis += elapsedMillis;
        boolean isTiming = false;
        for (GroupCoordinator coordinator : coordinators) {
            isTiming |= coordinator.tick(elapsedMillis);
        }
        return isTiming;
    }

    /** Members send a heartbeat in every third of their session, so they have a quarter of it to spare. */
    private static long longestStepMillis(GroupConfig config) {
        long shortestSessionMillis = Math.min(
                config.minSessionTimeout().toMillis(),
                config.consumerSessionTimeout().toMillis());
        return Math.max(2 * TICK_MILLIS, Math.min(shortestSessionMillis / 4, TimeoutClock.LONGEST_STEP_MILLIS));
    }
}
