package io.tideline.broker.group;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.broker.coordinator.EvictionOrder;
import io.tideline.broker.coordinator.EvictionOrder.Candidate;
import io.tideline.broker.coordinator.GroupHost;
import io.tideline.broker.coordinator.MemoryAccount;
import io.tideline.broker.coordinator.MemoryPool;
import io.tideline.broker.coordinator.Tenure;
import io.tideline.metadata.topic.UserText;
import io.tideline.protocol.ErrorCode;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes idle groups to make room for others. That frees no memory until it is committed, so it begins before the limit is
 * reached. Owned by the partitions' loop.
 */
final class Eviction {
    /** A consumer that assigns itself partitions is no member, and only its commits show that it runs. */
    static final Duration LONGEST_COMMIT_INTERVAL = Duration.ofMinutes(1);

    private static final Logger LOG = LoggerFactory.getLogger(Eviction.class);

    /** An eviction looks at every group, so one that found too little is not repeated at once. */
    private static final long PAUSE_MILLIS = 500;

    private final GroupHost host;
    private final Collection<Coordinator> coordinators;
    private final EvictionOrder order;
    private final Counter evictions;
    private final Counter evictedOffsets;

    /** The pools, by {@link MemoryAccount#isOwn}, whose eviction is scheduled or pausing. */
    private final Set<Boolean> busyPools = new HashSet<>();

    /** {@code coordinators} is a live view of the node's. */
    Eviction(GroupConfig config, GroupHost host, Collection<Coordinator> coordinators, MeterRegistry meters) {
        this.host = host;
        this.coordinators = coordinators;
        this.order = new EvictionOrder(config.offsetsRetention(), Tenure.ABSENCE);
        this.evictions = Counter.builder("tideline.group.evictions")
                .description("Idle groups that were deleted with their offsets, to make room for others")
                .register(meters);
        this.evictedOffsets = Counter.builder("tideline.group.evicted.offsets")
                .description("The offsets of those groups")
                .register(meters);
    }

    /** To be called when a group asks for more memory, whether or not it gets it. */
    void onDemand(MemoryAccount account, long moreBytes) {
        MemoryPool pool = account.pool();
        boolean own = pool.isOwn();
        if ((pool.usedBytes() + moreBytes > pool.evictAboveBytes() || pool.isCrowding()) && busyPools.add(own)) {
            // Not at once: the group that is asking may still look idle.
            host.schedule(() -> evictBeside(account, () -> busyPools.remove(own)), 0);
        }
    }

    private void evictBeside(MemoryAccount asking, Runnable then) {
        MemoryPool pool = asking.pool();
        long targetBytes = pool.evictAboveBytes() - pool.limitBytes() / 16;
        List<Coordinator> inPool = coordinators.stream()
                .filter(coordinator -> coordinator.unavailability() == ErrorCode.NONE
                        && coordinator.account().isOwn() == asking.isOwn())
                .toList();
        boolean hasExcess = inPool.stream().mapToLong(Coordinator::stayingBytes).sum() > targetBytes;
        // Without ages, nothing tells a dead group from one that has just stopped.
        if (hasExcess && host.trustsClock() && !order.evict(candidatesIn(inPool), pool, targetBytes)) {
            host.schedule(then, PAUSE_MILLIS);
        } else {
            then.run();
        }
    }

    private List<Candidate> candidatesIn(List<Coordinator> inPool) {
        return inPool.stream()
                .flatMap(coordinator -> coordinator.staying().map(group -> candidate(coordinator, group)))
                .toList();
    }

    private Candidate candidate(Coordinator coordinator, Group group) {
        long idleMillis = host.millisSince(group.lastUseMillis());
        boolean mayBeRunning = group.lastUseMillis() > group.metadata().settledMillis
                && idleMillis < LONGEST_COMMIT_INTERVAL.toMillis();
        return new Candidate(
                group.tenure(),
                group.sizeBytes(),
                group.isIdle() && !mayBeRunning,
                group.isAbandoned() ? Long.MAX_VALUE : idleMillis,
                () -> evict(coordinator, group, idleMillis));
    }

    private boolean evict(Coordinator coordinator, Group group, long idleMillis) {
        int offsets = group.offsets().count();
        boolean isEvicted = coordinator.evict(group);
        if (isEvicted && offsets > 0) {
            evictions.increment();
            evictedOffsets.increment(offsets);
            LOG.warn(
                    "Evicting group {} with its {} offsets after {} s of idleness, because this node's groups are short of memory. If it returns, it starts where auto.offset.reset says. Delete unused groups, or give the node more heap",
                    UserText.quote(group.id()),
                    offsets,
                    idleMillis / 1_000);
        }
        return isEvicted;
    }
}
