package io.tideline.log.replication;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.log.store.LogStore;
import io.tideline.protocol.replica.IsrProposal;
import io.tideline.protocol.replica.ReplicaReport;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * What a node's leaders share: one timer, which runs only while some leader has something to time, and one message to
 * the controller for all their proposals. Time is counted in ticks and not read from a clock, so a leader that was
 * paused holds one tick against its followers however long the pause was.
 */
final class LeaderContext {
    static final long TICK_MILLIS = 100;

    private final ReplicationContext context;
    private final Supplier<ClusterView> cluster;
    private final long lagLimitMillis;
    private final Counter shrinks;
    private final Counter expansions;

    private final LogStore store;
    private final ControllerOutbox<IsrProposal> proposals;
    private final ControllerOutbox<ReplicaReport> reports;
    private final ReplicationThrottle throttle;
    private final RetentionReport retentionReport;
    private final Map<Integer, FollowerNode> followerNodes = new HashMap<>();
    private Set<Leader> awaitingTick = new LinkedHashSet<>();

    LeaderContext(
            ReplicationContext context,
            Supplier<ClusterView> cluster,
            LogStore store,
            ControllerOutbox<ReplicaReport> reports,
            long lagLimitMillis,
            MeterRegistry meters) {
        this.context = context;
        this.cluster = cluster;
        this.store = store;
        this.proposals = new ControllerOutbox<>(context, context::propose);
        this.reports = reports;
        this.throttle = new ReplicationThrottle(context);
        this.retentionReport = new RetentionReport(context, meters);
        this.lagLimitMillis = lagLimitMillis;
        this.shrinks = Counter.builder("tideline.replica.isr.shrinks")
                .description("ISRs that shrank under this node as leader")
                .register(meters);
        this.expansions = Counter.builder("tideline.replica.isr.expansions")
                .description("ISRs that grew under this node as leader")
                .register(meters);
    }

    void checkOwner() {
        store.checkOwner();
    }

    ClusterView cluster() {
        return cluster.get();
    }

    ReplicationThrottle throttle() {
        return throttle;
    }

    RetentionReport retentionReport() {
        return retentionReport;
    }

    long lagLimitMillis() {
        return lagLimitMillis;
    }

    void requestTick(Leader leader) {
        if (awaitingTick.isEmpty()) {
            context.schedule(this::tick, TICK_MILLIS);
        }
        awaitingTick.add(leader);
    }

    void propose(long ownNodeEpoch, IsrProposal change) {
        proposals.add(ownNodeEpoch, change);
    }

    void report(long ownNodeEpoch, ReplicaReport report) {
        reports.add(ownNodeEpoch, report);
    }

    long nowMillis() {
        return store.nowMillis();
    }

    boolean isDiskFull() {
        return store.isFull();
    }

    FollowerNode followerNode(int node) {
        return followerNodes.computeIfAbsent(node, id -> new FollowerNode());
    }

    void countIsrChange(List<Integer> before, List<Integer> after) {
        if (!after.containsAll(before)) {
            shrinks.increment();
        }
        if (!before.containsAll(after)) {
            expansions.increment();
        }
    }

    private void tick() {
        Set<Leader> due = awaitingTick;
        awaitingTick = new LinkedHashSet<>();
        due.forEach(Leader::tick);
    }
}
