package io.tideline.coordinator.transaction;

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
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes idle transactional ids before they expire, to make room for others. Owned by the shard's loop. */
final class TransactionalIdEviction {
    private static final Logger LOG = LoggerFactory.getLogger(TransactionalIdEviction.class);

    /** A producer that has just started, or just ended a transaction, is likely to begin one. */
    private static final Duration SHORTEST_IDLENESS = Duration.ofMinutes(1);

    /** Until its second transaction, a producer that has one every few hours looks like a throwaway. */
    private static final Duration SPARED = Duration.ofDays(1);

    /** An eviction scans every id, so it frees an extra 1/STEPS of the limit, and backs off if it finds too little. */
    private static final int STEPS = 64;

    private static final long PAUSE_MILLIS = 500;
    private static final long REPORT_MILLIS = 10_000;

    private final CoordinatorContext host;
    private final Collection<TransactionCoordinator> coordinators;
    private final EvictionOrder order;
    private final Counter evictions;

    /** The pools that are backing off, by {@link MemoryAccount#isOwn}. */
    private final Set<Boolean> pausingPools = new HashSet<>();

    private long unreported;

    /** {@code coordinators} is a live view of the node's coordinators. */
    TransactionalIdEviction(
            TransactionConfig config,
            CoordinatorContext host,
            Collection<TransactionCoordinator> coordinators,
            MeterRegistry meters) {
        this.host = host;
        this.coordinators = coordinators;
        this.order = new EvictionOrder(config.idExpiry(), SPARED);
        this.evictions = Counter.builder("tideline.transaction.evictions")
                .description("Idle transactional ids that were deleted before they expired, to make room for others")
                .register(meters);
    }

    /** Evicts other ids if the pool has too little room for what one is asking for. */
    void makeRoom(MemoryAccount account, String askingId, long moreBytes) {
        MemoryPool pool = account.pool();
        boolean own = account.isOwn();
        long targetBytes = pool.evictAboveBytes() - pool.limitBytes() / STEPS;
        boolean isShort = pool.usedBytes() > targetBytes && pool.usedBytes() + moreBytes > pool.evictAboveBytes();
        // Without a trusted clock, a dead id cannot be told from one that is in use.
        if (!isShort || pausingPools.contains(own) || !host.trustsClock()) {
            return;
        }
        List<Candidate> candidates = new ArrayList<>();
        for (TransactionCoordinator coordinator : coordinators) {
            if (coordinator.unavailability() == ErrorCode.NONE
                    && coordinator.account().isOwn() == own) {
                coordinator.forEach((id, state) -> candidates.add(candidate(coordinator, id, state, askingId)));
            }
        }
        if (!order.evict(candidates, pool, targetBytes)) {
            pausingPools.add(own);
            host.schedule(() -> pausingPools.remove(own), PAUSE_MILLIS);
        }
    }

    private Candidate candidate(
            TransactionCoordinator coordinator, String id, TransactionMetadata state, String askingId) {
        long idleMillis = host.millisSince(state.changedMillis());
        UsageHistory usage = coordinator.usageOf(id);
        return new Candidate(
                usage,
                state.heapBytes(id),
                state.phase().isOver() && idleMillis >= SHORTEST_IDLENESS.toMillis() && !id.equals(askingId),
                idleMillis,
                () -> evict(coordinator, id));
    }

    private boolean evict(TransactionCoordinator coordinator, String id) {
        if (!coordinator.delete(id)) {
            return false;
        }
        evictions.increment();
        if (unreported++ == 0) {
            host.schedule(() -> report(id), REPORT_MILLIS);
        }
        return true;
    }

    private void report(String example) {
        LOG.warn(
                "Evicted {} idle transactional ids, such as {}, because this node is short of memory for them. A producer that still uses one gets INVALID_PRODUCER_ID_MAPPING. Have applications reuse their ids, or give the node more heap",
                unreported,
                UserText.quote(example));
        unreported = 0;
    }
}
