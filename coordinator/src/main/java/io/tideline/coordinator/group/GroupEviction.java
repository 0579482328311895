package io.tideline.coordinator.group;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.coordinator.memory.EvictionOrder;
import io.tideline.coordinator.memory.EvictionOrder.Candidate;
import io.tideline.coordinator.memory.MemoryAccount;
import io.tideline.coordinator.memory.MemoryPool;
import io.tideline.coordinator.memory.UsageHistory;
import io.tideline.coordinator.runtime.CoordinatorContext;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.text.UserText;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chooses the idle groups that leave a node's memory to make room for others. An eviction frees memory only once it commits, so it starts before
 * the limit is reached. Owned by the shard's loop.
 */
final class GroupEviction {
    /** A consumer that assigns its own partitions is not a member, so only its commits show that it is running. */
    static final Duration LONGEST_COMMIT_INTERVAL = Duration.ofMinutes(1);

    private static final Logger LOG = LoggerFactory.getLogger(GroupEviction.class);

    /** An eviction scans every group, so one that freed too little is not repeated at once. */
    private static final long PAUSE_MILLIS = 500;

    /** An evicted group keeps its offsets for the retention, so an established one need not wait that out in memory. */
    private static final EvictionOrder ORDER = new EvictionOrder(UsageHistory.ABSENCE, UsageHistory.ABSENCE);

    private final CoordinatorContext host;
    private final Collection<GroupCoordinator> coordinators;
    private final Counter evictions;
    private final Counter evictedOffsets;

    /** The pools, by {@link MemoryAccount#isOwn}, whose eviction is scheduled or backing off. */
    private final Set<Boolean> busyPools = new HashSet<>();

    /** {@code coordinators} is a live view of the node's coordinators. */
    GroupEviction(CoordinatorContext host, Collection<GroupCoordinator> coordinators, MeterRegistry meters) {
        this.host = host;
        this.coordinators = coordinators;
        this.evictions = Counter.builder("tideline.group.evictions")
                .description("Idle groups that were moved from memory to the log, to make room for others")
                .register(meters);
        this.evictedOffsets = Counter.builder("tideline.group.evicted.offsets")
                .description("The offsets of those groups")
                .register(meters);
    }

    /** Call it when a group asks for more memory, whether or not it gets it. */
    void onDemand(MemoryAccount account, long moreBytes) {
        evictSoon(account, moreBytes, 0);
    }

    /** As {@link #onDemand}, for a group that has been held before, and so may displace as much as it takes. */
    void onReload(MemoryAccount account, long bytes) {
        evictSoon(account, bytes, bytes);
    }

    private void evictSoon(MemoryAccount account, long moreBytes, long reloadBytes) {
        MemoryPool pool = account.pool();
        boolean own = pool.isOwn();
        if ((pool.usedBytes() + moreBytes > pool.evictAboveBytes() || pool.isCrowding()) && busyPools.add(own)) {
            // Deferred, because the group that is asking may still look idle.
            host.schedule(() -> evictFromPoolOf(account, reloadBytes, () -> busyPools.remove(own)), 0);
        }
    }

    private void evictFromPoolOf(MemoryAccount asking, long reloadBytes, Runnable then) {
        MemoryPool pool = asking.pool();
        long targetBytes = pool.evictAboveBytes() - Math.max(pool.limitBytes() / 16, reloadBytes);
        List<GroupCoordinator> inPool = coordinators.stream()
                .filter(coordinator -> coordinator.unavailability() == ErrorCode.NONE
                        && coordinator.account().isOwn() == asking.isOwn())
                .toList();
        boolean hasExcess = inPool.stream()
                        .mapToLong(coordinator -> coordinator.evicted().remainingBytes())
                        .sum()
                > targetBytes;
        // Without a trusted clock, a dead group cannot be told from one that has just stopped.
        if (hasExcess
                && host.trustsClock()
                && !ORDER.evict(candidatesIn(inPool), reloadBytes > 0 ? pool.unprotected() : pool, targetBytes)) {
            host.schedule(then, PAUSE_MILLIS);
        } else {
            then.run();
        }
    }

    private List<Candidate> candidatesIn(List<GroupCoordinator> inPool) {
        return inPool.stream()
                .flatMap(coordinator -> coordinator.evicted().remaining().map(group -> candidate(coordinator, group)))
                .toList();
    }

    private Candidate candidate(GroupCoordinator coordinator, Group group) {
        long idleMillis = host.millisSince(group.lastUseMillis());
        boolean mayBeRunning = group.lastUseMillis() > group.metadata().settledMillis()
                && idleMillis < LONGEST_COMMIT_INTERVAL.toMillis();
        return new Candidate(
                group.usage(),
                group.sizeBytes(),
                coordinator.evicted().mayEvict(group) && !mayBeRunning,
                group.isAbandoned() ? Long.MAX_VALUE : idleMillis,
                () -> evict(coordinator, group, idleMillis));
    }

    private boolean evict(GroupCoordinator coordinator, Group group, long idleMillis) {
        int offsets = group.offsets().count();
        boolean isEvicted = coordinator.evicted().evict(group);
        if (isEvicted && offsets > 0) {
            evictions.increment();
            evictedOffsets.increment(offsets);
            LOG.warn(
                    "Evicting group {} with its {} offsets after {} s of idleness, because this node's groups are short of memory. It is no longer listed, and is reloaded if a client names it within offsets.retention.minutes. Delete unused groups, or give the node more heap",
                    UserText.quote(group.id()),
                    offsets,
                    idleMillis / 1_000);
        }
        return isEvicted;
    }
}
