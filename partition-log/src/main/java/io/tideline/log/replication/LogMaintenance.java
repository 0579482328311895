package io.tideline.log.replication;

import io.tideline.log.cleaning.LogCleaners;
import io.tideline.log.state.LogView;
import io.tideline.log.store.LogStore;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Queue;

/**
 * Periodically scans a node's replicas for segments to close, to delete and to compact, and for producers to forget. No
 * partition has a timer of its own for that, and one with nothing due costs a few comparisons.
 */
final class LogMaintenance {

    /** Bounds the work of one tick, however many partitions the node has. */
    private static final int REPLICAS_PER_TICK = 250;

    private final ReplicaConfig config;
    private final LogStore store;
    private final Collection<Replica> replicas;
    private final LogCleaners cleaners;
    private final NodeClock clock;
    private final ClockLeapCorrection leapCorrection;
    private final Queue<Replica> unswept = new ArrayDeque<>();

    private long uptimeMillis;
    private long sinceRetentionMillis;

    private long sinceCompactionMillis;

    /** {@code replicas} is a live view. */
    LogMaintenance(
            ReplicaConfig config,
            LogStore store,
            Collection<Replica> replicas,
            LogCleaners cleaners,
            NodeClock clock,
            ClockLeapCorrection leapCorrection) {
        this.clock = clock;
        this.leapCorrection = leapCorrection;
        this.config = config;
        this.store = store;
        this.replicas = replicas;
        this.cleaners = cleaners;
    }

    void tick(long elapsedMillis) {
        uptimeMillis += elapsedMillis;
        // In this order, so that a time which has just leapt forward is not used before the logs have leapt too.
        boolean isTrusted = clock.isTrusted();
        long nowMillis = store.nowMillis();
        leapCorrection.review();
        // While the clock is not trusted the time counts as 0, so that nothing is due.
        long dueMillis = isTrusted ? nowMillis : 0;
        sinceRetentionMillis += elapsedMillis;
        if (unswept.isEmpty()
                && sinceRetentionMillis >= config.retentionInterval().toMillis()) {
            sinceRetentionMillis = 0;
            unswept.addAll(replicas);
        }
        expireSome(dueMillis);

        sinceCompactionMillis += elapsedMillis;
        if (sinceCompactionMillis >= config.compactionInterval().toMillis()) {
            sinceCompactionMillis = 0;
            compact(nowMillis, dueMillis);
        }
    }

    private void expireSome(long dueMillis) {
        for (int i = 0; i < REPLICAS_PER_TICK && !unswept.isEmpty(); i++) {
            Replica replica = unswept.remove();
            if (dueMillis > 0 && replica.role != null) {
                replica.log.fillUnknownTimes(dueMillis + clock.slackMillis());
                replica.log
                        .producers()
                        .expire(dueMillis - config.producerExpiry().toMillis());
            }
            if (replica.role instanceof Leader leader) {
                leader.enforceRetention(dueMillis, uptimeMillis);
            }
        }
    }

    private void compact(long nowMillis, long dueMillis) {
        List<LogCleaners.Candidate> candidates = new ArrayList<>();
        for (Replica replica : replicas) {
            ReplicaAssignment assignment = replica.assignment;
            if (assignment != null && assignment.policy().compaction().isPresent()) {
                long wantedOffset = replica.role instanceof Follower follower ? follower.wantedOffset() : 0;
                LogView log = replica.log.state();
                // An append would close an old segment too, but a quiet partition has none. And a follower that has
                // caught up has in its open segment what the leader closed long ago.
                if (assignment.policy().segments().isOutlivedBy(log.lastSegment(), nowMillis)
                        || (log.lastSegment().baseOffset() < wantedOffset && wantedOffset <= log.highWatermark())) {
                    replica.log.roll();
                }
                candidates.add(new LogCleaners.Candidate(replica.log, assignment.policy(), wantedOffset));
            }
        }
        cleaners.offer(candidates, dueMillis);
    }
}
