package io.tideline.coordinator.group;

import io.tideline.coordinator.runtime.CoordinatorContext;
import io.tideline.coordinator.runtime.CoordinatorLog;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** The groups that requests have named and that must be looked up in the log, in order, with the requests that wait. */
final class ReloadQueue {
    static final int MAX_GROUPS = 256;

    private static final int MAX_WAITERS = 4 * MAX_GROUPS;

    /** How long a group that could not be reloaded is left out of lookups, each of which replays the partition. */
    private static final long POSTPONE_MILLIS = 1_000;

    private final CoordinatorContext host;
    private final Map<String, List<Runnable>> waiters = new LinkedHashMap<>();
    private final Set<String> postponed = new HashSet<>();
    private int waiterCount;

    ReloadQueue(CoordinatorContext host) {
        this.host = host;
    }

    /** A full queue leaves the group out, and its client asks again. */
    void add(String groupId) {
        if (waiters.size() < MAX_GROUPS) {
            waiters.computeIfAbsent(groupId, id -> new ArrayList<>());
        }
    }

    /** Runs {@code then} once: when the group is done, after {@link CoordinatorLog#WAIT_MILLIS}, or now if there is no room. */
    void await(String groupId, Runnable then) {
        List<Runnable> ofGroup = waiters.get(groupId);
        if (ofGroup == null || waiterCount == MAX_WAITERS) {
            then.run();
            return;
        }
        ofGroup.add(then);
        waiterCount++;
        if (ofGroup.size() == 1) {
            host.schedule(() -> release(ofGroup), CoordinatorLog.WAIT_MILLIS);
        }
    }

    /** The groups to look up, the longest waiting first. */
    Stream<String> ready() {
        return waiters.keySet().stream().filter(id -> !postponed.contains(id));
    }

    void done(String groupId) {
        release(Objects.requireNonNullElse(waiters.remove(groupId), new ArrayList<>()));
    }

    /** The group is ready again after a pause, if a request still waits for it then. */
    void postpone(String groupId, Runnable afterwards) {
        postponed.add(groupId);
        host.schedule(
                () -> {
                    postponed.remove(groupId);
                    waiters.remove(groupId, List.of());
                    afterwards.run();
                },
                POSTPONE_MILLIS);
    }

    void releaseAll() {
        List.copyOf(waiters.keySet()).forEach(this::done);
    }

    private void release(List<Runnable> ofGroup) {
        List<Runnable> released = List.copyOf(ofGroup);
        ofGroup.clear();
        waiterCount -= released.size();
        released.forEach(Runnable::run);
    }
}
