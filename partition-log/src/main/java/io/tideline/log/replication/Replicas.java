package io.tideline.log.replication;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.log.cleaning.LogCleaners;
import io.tideline.log.disk.DiskProgress;
import io.tideline.log.replication.Replica.Route;
import io.tideline.log.replication.Replica.Term;
import io.tideline.log.state.LogView;
import io.tideline.log.store.LogStore;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.peer.PeerApi;
import io.tideline.protocol.replica.ReplicaReport;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The replicas on one node. Turns metadata into logs and roles; a log that no metadata has mentioned yet has no role
 * and is left alone. Owned by the event loop.
 */
public final class Replicas {
    /** How often {@link #tick} is due. */
    public static final long TICK_MILLIS = 250;

    private static final Logger LOG = LoggerFactory.getLogger(Replicas.class);

    private record Dialed(LeaderSession session, ReplicationContext.Dialing dialing) {}

    private final int nodeId;
    private final LogStore store;
    private final ReplicationContext context;
    private final LeaderContext leaderContext;
    private final ControllerOutbox<ReplicaReport> reports;
    private final SegmentRepairer repairer;
    private final ProducerRestorer restorer;
    private final Scrubber scrubber;
    private final LogMaintenance maintenance;
    private final ClockLeapCorrection leapCorrection;

    private final Map<PartitionId, Replica> replicas = new LinkedHashMap<>();
    private final Map<Route, Dialed> leaderSessions = new LinkedHashMap<>();
    private final Map<Integer, FollowerSession> followerSessions = new LinkedHashMap<>();

    /** The replicas that have something to tell the controller. */
    private final Set<Replica> reporting = new LinkedHashSet<>();

    private ClusterView cluster = ClusterView.NONE;

    private boolean diskFull;
    private boolean stopped;
    private long lastBacklog = DiskProgress.IDLE;

    public Replicas(ReplicaConfig config, LogStore store, ReplicationContext context, MeterRegistry meters) {
        this.nodeId = config.nodeId();
        this.store = store;
        this.context = context;
        NodeClock clock = context.clock();
        this.leapCorrection = new ClockLeapCorrection(store, clock);
        store.stampWith(leapCorrection::stampMillis);
        this.reports = new ControllerOutbox<>(context, context::report);
        this.leaderContext = new LeaderContext(
                context, this::cluster, store, reports, config.lagLimit().toMillis(), meters);
        this.repairer = new SegmentRepairer(store, new RepairerHost(), meters);
        this.restorer = new ProducerRestorer(nodeId, context::calls, replicas::get);
        this.scrubber = new Scrubber(store, config.scrubInterval().toMillis());

        this.maintenance = new LogMaintenance(
                config,
                store,
                replicas.values(),
                new LogCleaners(store, repairer::isSuspect, config.compactionBytes(), meters),
                clock,
                leapCorrection);
        store.logs().forEach(log -> replicas.put(log.name().partition(), new Replica(log)));
        Gauge.builder("tideline.replicas", replicas, Map::size)
                .description("Replicas on this node")
                .register(meters);
    }

    /** How much of the time since then the clock has skipped, by a leap or over a lone node's downtime. */
    public long skippedMillisSince(long storedMillis) {
        store.checkOwner();
        return leapCorrection.skippedMillisSince(storedMillis);
    }

    /** The first call on the event loop. */
    public void start() {
        store.start();
        store.onSuspect(repairer::suspect);
        context.calls().serve(PeerApi.COPY_PRODUCERS, (request, answer) -> ProducerCopier.serve(this, request, answer));
        context.calls().serve(PeerApi.RESTORE_PRODUCERS, restorer::serve);
        store.watchLostProducers(log ->
                restorer.review(Objects.requireNonNull(replicas.get(log.name().partition()))));
        replicas.values().forEach(restorer::review);
    }

    /** The partitions that have a log here. */
    public Set<PartitionId> hosted() {
        store.checkOwner();
        return new LinkedHashSet<>(replicas.keySet());
    }

    /** The state of every replica's log on this node. */
    public Stream<LogView> logs() {
        return replicas.values().stream().map(replica -> replica.log.state());
    }

    /** This node's leadership of a partition, if it has one. */
    public @Nullable Leader leader(PartitionId partition) {
        store.checkOwner();
        Replica replica = replicas.get(partition);
        return replica != null && replica.role instanceof Leader leader ? leader : null;
    }

    /** This node's replica of a partition, if it is a follower that consumers may read from. */
    public @Nullable ReplicaRole readableFollower(PartitionId partition) {
        store.checkOwner();
        Replica replica = replicas.get(partition);
        return replica != null && replica.role instanceof Follower follower && follower.servesReads() ? follower : null;
    }

    /** Limits what this node sends to all the followers together that no commit waits for. */
    public void limitCatchUp(long bytesPerSecond) {
        store.checkOwner();
        leaderContext.throttle().limit(bytesPerSecond);
    }

    /**
     * Takes a change of metadata, which must be of this cluster and no older than this process's registration.
     *
     * @param changed partitions with a replica here that are new or have changed
     * @param removed partitions that no longer have one, whose logs are deleted
     */
    public void apply(ClusterView next, Collection<ReplicaAssignment> changed, Collection<PartitionId> removed) {
        store.checkOwner();
        ClusterView previous = cluster;
        cluster = next;
        removed.forEach(this::delete);
        List<Replica> assigned = changed.stream().map(this::assign).toList();
        boolean sameNodes = next.liveNodeEpochs().equals(previous.liveNodeEpochs())
                && next.stopping().equals(previous.stopping());
        for (Replica replica : sameNodes ? assigned : replicas.values()) {
            settleRole(replica);
            review(replica);
        }

        stopUnusedLeaderSessions();
        for (FollowerSession session : followerSessions.values()) {
            if (previous.isLiveAt(session.followerNode(), session.followerNodeEpoch())
                    && !next.isLiveAt(session.followerNode(), session.followerNodeEpoch())) {
                session.close();
            }
            session.onMetadata();
        }
        if (store.hasQuarantine() && replicas.values().stream().allMatch(replica -> replica.isInSync(nodeId))) {
            store.discardQuarantine();
        }
    }

    /** The periodic work: disk space, repair, scrubbing, retention, compaction and reports to the controller. */
    public void tick() {
        store.checkOwner();
        store.checkSpace();
        if (diskFull != store.isFull()) {
            diskFull = !diskFull;
            if (diskFull) {
                LOG.error("The disk is full: this node takes no more records until there is space");
                // While there still is a reserve to write the tail cache into.
                store.checkpoint(() -> {});
            } else {
                LOG.info("The disk has space again");
            }
            reviewLeaders();
        }
        // At every tick, since a leader session may have found the disk full in a moment that no tick saw.
        leaderSessions.values().forEach(dialed -> dialed.session().reviewSpace());
        long backlog = store.progress().backlogStamp();
        if (backlog != DiskProgress.IDLE && backlog != lastBacklog) {
            leaderSessions.values().forEach(dialed -> dialed.session().send(ToLeader.Grant.BUSY));
        }
        lastBacklog = backlog;
        repairer.tick(TICK_MILLIS);
        restorer.tick(TICK_MILLIS);
        scrubber.tick(TICK_MILLIS);
        maintenance.tick(TICK_MILLIS);
        reporting.removeIf(replica -> !report(replica, TICK_MILLIS));
    }

    /**
     * Finds an offset below which a partition's records are deleted: from its log here if there is one, at once, and
     * else from the given node. Best effort, so it may never call back.
     */
    public void findStart(PartitionId partition, int holder, LongConsumer then) {
        store.checkOwner();
        Optional<Long> here = durableStart(partition);
        Long holderEpoch = cluster.liveNodeEpochs().get(holder);
        Long ownEpoch = cluster.liveNodeEpochs().get(nodeId);
        if (here.isPresent()) {
            then.accept(here.get());
        } else if (holderEpoch != null && ownEpoch != null) {
            leaderSessionOn(new Route(holder, holderEpoch, ownEpoch)).askStart(partition, then);
        }
    }

    /** Carries a call to another node, as {@link PeerCalls.Transport}. */
    public void send(int node, ByteBuffer frame, long timeoutMillis, Consumer<Optional<ByteBuffer>> then) {
        store.checkOwner();
        Long theirEpoch = cluster.liveNodeEpochs().get(node);
        Long ownEpoch = cluster.liveNodeEpochs().get(nodeId);
        if (theirEpoch == null || ownEpoch == null || stopped) {
            context.execute(() -> then.accept(Optional.empty()));
        } else {
            leaderSessionOn(new Route(node, theirEpoch, ownEpoch)).ask(frame, timeoutMillis, then);
        }
    }

    /** Takes a follower node's new connection, and closes its last, from which a late request could still come. */
    public FollowerSession accept(int followerNode, long followerNodeEpoch, ReplicationChannel<ToFollower> channel) {
        store.checkOwner();
        FollowerSession session = new FollowerSession(this, context, followerNode, followerNodeEpoch, channel);
        FollowerSession replaced = followerSessions.put(followerNode, session);
        if (replaced != null) {
            replaced.close();
        }
        onFollowerSpace(followerNode, false);
        return session;
    }

    /** Ends every role and connection, so that the logs change no more. */
    public void stop() {
        store.checkOwner();
        stopped = true;
        replicas.values().forEach(Replica::endRole);
        stopUnusedLeaderSessions();
        followerSessions.values().forEach(FollowerSession::close);
        store.stopRewrites();
    }

    Optional<Long> durableStart(PartitionId partition) {
        return store.log(partition).map(log -> log.durableBounds().startOffset());
    }

    void checkOwner() {
        store.checkOwner();
    }

    boolean hasMetadata() {
        return !cluster.equals(ClusterView.NONE);
    }

    ClusterView cluster() {
        return cluster;
    }

    void onFollowerSpace(int node, boolean full) {
        FollowerNode follower = leaderContext.followerNode(node);
        if (follower.full != full) {
            follower.full = full;
            reviewLeaders();
        }
    }

    void onFollowerBusy(int node) {
        leaderContext.followerNode(node).reports++;
    }

    void onSuperseded(ToLeader.Superseded news) {
        Leader leader = leader(news.partition());
        if (leader != null && leader.epoch() < news.leaderEpoch()) {
            Replica replica = Objects.requireNonNull(replicas.get(news.partition()));
            replica.successor = news;
            context.onSuperseded(news);
            replica.endRole();
        }
    }

    void onRepair(RepairMessage message, Consumer<RepairMessage> reply) {
        repairer.receive(message, reply);
    }

    private void reviewLeaders() {
        replicas.values().stream()
                .filter(replica -> replica.role instanceof Leader)
                .forEach(this::settleRole);
    }

    private void review(Replica replica) {
        if (report(replica, 0)) {
            reporting.add(replica);
        }
    }

    /** Returns whether there was anything to report. */
    private boolean report(Replica replica, long elapsedMillis) {
        Long ownEpoch = cluster.liveNodeEpochs().get(nodeId);
        if (ownEpoch == null) {
            return false;
        }
        List<ReplicaReport> due = replica.reports(nodeId, repairer, elapsedMillis);
        due.forEach(report -> reports.add(ownEpoch, report));
        return !due.isEmpty();
    }

    private void delete(PartitionId partition) {
        Replica replica = replicas.remove(partition);
        if (replica != null) {
            replica.endRole();
            reporting.remove(replica);
            store.delete(replica.log);
        }
    }

    private Replica assign(ReplicaAssignment assignment) {
        Replica replica = replicas.computeIfAbsent(
                assignment.name().partition(), partition -> new Replica(store.create(assignment.name())));
        replica.assign(assignment, nodeId);
        return replica;
    }

    private void settleRole(Replica replica) {
        ReplicaAssignment assignment = replica.assignment;
        Long ownEpoch = cluster.liveNodeEpochs().get(nodeId);
        // A leader that restarted may have lost records that it had already sent on. It must not write others at the
        // same offsets in the same epoch, so a leadership dies with the node epoch that it was granted to.
        if (assignment == null
                || ownEpoch == null
                || replica.successor != null
                || !cluster.isLiveAt(assignment.leader(), assignment.leaderNodeEpoch())) {
            replica.endRole();
            return;
        }
        Route route = new Route(assignment.leader(), assignment.leaderNodeEpoch(), ownEpoch);
        Term term = new Term(route, assignment.leaderEpoch());
        if (replica.role != null && term.equals(replica.term)) {
            replica.role.update(assignment);
            return;
        }
        replica.endRole();
        replica.term = term;
        replica.role = assignment.leader() == nodeId
                ? new Leader(leaderContext, replica.log, assignment)
                : new Follower(nodeId, leaderSessionOn(route), replica.log, assignment, cluster.version());
    }

    private LeaderSession leaderSessionOn(Route route) {
        return leaderSessions
                .computeIfAbsent(route, unused -> {
                    LeaderSession session = new LeaderSession(
                            store, context, repairer, report -> reports.add(route.ownNodeEpoch(), report));
                    return new Dialed(session, context.dial(route.leaderNode(), route.ownNodeEpoch(), session));
                })
                .session();
    }

    private void stopUnusedLeaderSessions() {
        leaderSessions.entrySet().removeIf(entry -> {
            Route route = entry.getKey();
            LeaderSession session = entry.getValue().session();
            boolean isLive = !stopped
                    && cluster.isLiveAt(route.leaderNode(), route.leaderNodeEpoch())
                    && cluster.isLiveAt(nodeId, route.ownNodeEpoch());
            boolean goes = session.isUnused() && !(isLive && session.carriesRequests());
            if (goes) {
                entry.getValue().dialing().stop();
                session.abandonRequests();
            }
            return goes;
        });
    }

    private final class RepairerHost implements SegmentRepairer.Host {

        /** A follower asks its leader, which in turn asks the other followers if it finds the same damage. */
        @Override
        public List<Consumer<RepairMessage>> peersOf(PartitionId partition) {
            Replica replica = replicas.get(partition);
            ReplicaRole role = replica == null ? null : replica.role;
            List<Consumer<RepairMessage>> peers = new ArrayList<>();
            if (role instanceof Follower follower && follower.session().isConnected()) {
                peers.add(follower.session()::send);
            } else if (role instanceof Leader leader) {
                followerSessions.values().stream()
                        .filter(session -> session.isOpen() && leader.isFollowedBy(session.followerNode()))
                        .forEach(session -> peers.add(session::send));
            }
            return peers;
        }

        @Override
        public void onFinding(PartitionId partition) {
            Optional.ofNullable(replicas.get(partition)).ifPresent(Replicas.this::review);
        }
    }
}
