package io.tideline.coordinator.group;

import io.tideline.coordinator.group.state.GroupConfig;
import io.tideline.coordinator.runtime.CoordinatorContext;
import io.tideline.coordinator.runtime.TimeoutClock;
import java.util.Collection;

/** Advances the timers of a node's group coordinators, for as long as any is set. Owned by the shard's loop. */
final class GroupTicker {
    private static final long TICK_MILLIS = 50;

    private final CoordinatorContext host;
    private final Collection<GroupCoordinator> coordinators;
    private final TimeoutClock clock;

    /** The time to which the coordinators have been advanced. */
    private long advancedToMillis;

    private boolean isScheduled;

    /** {@code coordinators} is a live view of the node's coordinators. */
    GroupTicker(GroupConfig config, CoordinatorContext host, Collection<GroupCoordinator> coordinators) {
        this.host = host;
        this.coordinators = coordinators;
        this.clock = new TimeoutClock(host::monotonicMillis, longestStepMillis(config));
    }

    /** Call it when a timer may have been set. */
    void keepTicking() {
        if (!isScheduled) {
            advancedToMillis = clock.nowMillis();
            schedule();
        }
    }

    /** Call it before a request. If the request overtook a late tick, the timers that it sets would expire early. */
    void catchUp() {
        if (isScheduled && clock.nowMillis() - advancedToMillis > TICK_MILLIS) {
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

    /** Returns whether any timer may still be running. */
    private boolean passTime() {
        long elapsedMillis = clock.nowMillis() - advancedToMillis;
        advancedToMillis += elapsedMillis;
        boolean isTiming = false;
        for (GroupCoordinator coordinator : coordinators) {
            isTiming |= coordinator.tick(elapsedMillis);
        }
        return isTiming;
    }

    /** Members send a heartbeat every third of their session timeout, so they can spare a quarter of it. */
    private static long longestStepMillis(GroupConfig config) {
        long shortestSessionMillis = Math.min(
                config.minSessionTimeout().toMillis(),
                config.consumerSessionTimeout().toMillis());
        return Math.max(2 * TICK_MILLIS, Math.min(shortestSessionMillis / 4, TimeoutClock.LONGEST_STEP_MILLIS));
    }
}
