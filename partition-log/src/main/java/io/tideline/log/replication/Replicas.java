package io.tideline.log.replication;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.log.cleaning.Cleaners;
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
 * The replicas on one node. Turns metadata into logs and roles; a log that no metadata has mentioned yet has no role and
 * is left alone. Owned by the event loop.
 */
public final class Replicas {
    /** How often {@link #tick} is due. */
    public static final long TICK_MILLIS = 250;

    private static final Logger LOG = LoggerFactory.getLogger(Replicas.class);

    private record Dialed(Upstream upstream, Surroundings.Dialing dialing) {}

    private final int nodeId;
    private final LogStore store;
    private final Surroundings surroundings;
    private final LeaderContext leaderContext;
    private final Outbox<ReplicaReport> reports;
    private final Mender mender;
    private final Scrubber scrubber;
    private final Housekeeper housekeeper;
    private final Postdating postdating;

    private final Map<PartitionId, Replica> replicas = new LinkedHashMap<>();
    private final Map<Route, Dialed> upstreams = new LinkedHashMap<>();
    private final Map<Integer, Feed> feeds = new LinkedHashMap<>();

    /** The replicas that have something to tell the controller. */
    private final Set<Replica> reporting = new LinkedHashSet<>();

    private ClusterView cluster = ClusterView.NONE;

    private boolean diskFull;
    private boolean stopped;
    private long lastBacklog = DiskProgress.IDLE;

    public Replicas(ReplicaConfig config, LogStore store, Surroundings surroundings, MeterRegistry meters) {
        this.nodeId = config.nodeId();
        this.store = store;
        this.surroundings = surroundings;
        NodeClock clock = surroundings.clock();
        this.postdating = new Postdating(store, clock);
        store.stampWith(postdating::stampMillis);
        this.reports = new Outbox<>(surroundings, surroundings::report);
        this.leaderContext = new LeaderContext(
                surroundings, this::cluster, store, reports, config.lagLimit().toMillis(), meters);
        this.mender = new Mender(store, new MenderHost(), meters);
        this.scrubber = new Scrubber(store, config.scrubInterval().toMillis());

        this.housekeeper = new Housekeeper(
                config,
                store,
                replicas.values(),
                new Cleaners(store, mender::isSuspect, config.compactionBytes(), meters),
                clock,
                postdating);
        store.logs().forEach(log -> replicas.put(log.name().partition(), new Replica(log)));
        Gauge.builder("tideline.replicas", replicas, Map::size)
                .description("Replicas on this node")
                .register(meters);
    }

    /** How much of the time since then the clock has skipped, by a leap or over a lone node's downtime. */
    public long skippedMillisSince(long storedMillis) {
        return postdating.skippedMillisSince(storedMillis);
    }

    /** The first call on the event loop. */
    public void start() {
        store.start();
        store.onSuspect(mender::suspect);
        surroundings
                .calls()
                .serve(PeerApi.COPY_PRODUCERS, (request, answer) -> ProducerCopier.serve(this, request, answer));
    }

    /** The partitions that have a log here. */
    public Set<PartitionId> hosted() {
        return new LinkedHashSet<>(replicas.keySet());
    }

    /** Of every replica here. */
    public Stream<LogView> logs() {
        return replicas.values().stream().map(replica -> replica.log.state());
    }

    /** This node's leadership of a partition, if it has one. */
    public @Nullable Leader leader(PartitionId partition) {
        Replica replica = replicas.get(partition);
        return replica != null && replica.role instanceof Leader leader ? leader : null;
    }

    /** This node's replica of a partition, if it is a follower that consumers may read from. */
    public @Nullable Role readableFollower(PartitionId partition) {
        Replica replica = replicas.get(partition);
        return replica != null && replica.role instanceof Follower follower && follower.servesReads() ? follower : null;
    }

    /** Limits what this node sends to all the followers together that no commit waits for. */
    public void limitCatchUp(long bytesPerSecond) {
        leaderContext.throttle().limit(bytesPerSecond);
    }

    /**
     * Takes a change of metadata, which must be of this cluster and no older than this process's registration.
     *
     * @param changed partitions with a replica here that are new or have changed
     * @param removed partitions that no longer have one, whose logs are deleted
     */
    public void apply(ClusterView next, Collection<Assignment> changed, Collection<PartitionId> removed) {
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

        stopUnusedUpstreams();
        for (Feed feed : feeds.values()) {
            if (previous.isLiveAt(feed.followerNode(), feed.followerNodeEpoch())
                    && !next.isLiveAt(feed.followerNode(), feed.followerNodeEpoch())) {
                feed.close();
            }
            feed.onMetadata();
        }
        if (store.hasQuarantine() && replicas.values().stream().allMatch(replica -> replica.isInSync(nodeId))) {
            store.discardQuarantine();
        }
    }

    /** The node's housekeeping. */
    public void tick() {
        store.checkSpace();
        if (diskFull != store.isFull()) {
            diskFull = !diskFull;
            if (diskFull) {
                LOG.error("The disk is full: this node takes no more records until there is space");
                // While there still is a reserve to write the tail into.
                store.checkpoint(() -> {});
            } else {
                LOG.info("The disk has space again");
            }
            reviewLeaders();
        }
        // At every tick, since an upstream may have found the disk full in a moment that no tick saw.
        upstreams.values().forEach(dialed -> dialed.upstream().reviewSpace());
        long backlog = store.progress().backlogStamp();
        if (backlog != DiskProgress.IDLE && backlog != lastBacklog) {
            upstreams.values().forEach(dialed -> dialed.upstream().send(ToLeader.Grant.BUSY));
        }
        lastBacklog = backlog;
        mender.tick(TICK_MILLIS);
        scrubber.tick(TICK_MILLIS);
        housekeeper.tick(TICK_MILLIS);
        reporting.removeIf(replica -> !report(replica, TICK_MILLIS));
    }

    /**
     * Finds an offset below which a partition's records are deleted: from its log here if there is one, at once, and
     * else from the given node. Best effort, so it may never call back.
     */
    public void findStart(PartitionId partition, int holder, LongConsumer then) {
        Optional<Long> here = durableStart(partition);
        Long holderEpoch = cluster.liveNodeEpochs().get(holder);
        Long ownEpoch = cluster.liveNodeEpochs().get(nodeId);
        if (here.isPresent()) {
            then.accept(here.get());
        } else if (holderEpoch != null && ownEpoch != null) {
            upstreamOn(new Route(holder, holderEpoch, ownEpoch)).askStart(partition, then);
        }
    }

    /** Carries a call to another node, as {@link PeerCalls.Transport}. */
    public void send(int node, ByteBuffer frame, long timeoutMillis, Consumer<Optional<ByteBuffer>> then) {
        Long theirEpoch = cluster.liveNodeEpochs().get(node);
        Long ownEpoch = cluster.liveNodeEpochs().get(nodeId);
        if (theirEpoch == null || ownEpoch == null || stopped) {
            surroundings.execute(() -> then.accept(Optional.empty()));
        } else {
            upstreamOn(new Route(node, theirEpoch, ownEpoch)).ask(frame, timeoutMillis, then);
        }
    }

    /** Takes a follower node's new connection, and closes its last, from which a late request could still come. */
    public Feed accept(int followerNode, long followerNodeEpoch, Link<ToFollower> link) {
        Feed feed = new Feed(this, surroundings, followerNode, followerNodeEpoch, link);
        Feed replaced = feeds.put(followerNode, feed);
        if (replaced != null) {
            replaced.close();
        }
        onFollowerSpace(followerNode, false);
        return feed;
    }

    /** Ends every role and connection, so that the logs change no more. */
    public void stop() {
        stopped = true;
        replicas.values().forEach(Replica::endRole);
        stopUnusedUpstreams();
        feeds.values().forEach(Feed::close);
        store.stopRewrites();
    }

    Optional<Long> durableStart(PartitionId partition) {
        return store.log(partition).map(log -> log.durableBounds().startOffset());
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
            surroundings.onSuperseded(news);
            replica.endRole();
        }
    }

    void onRepair(Repair message, Consumer<Repair> reply) {
        mender.receive(message, reply);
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
        List<ReplicaReport> due = replica.reports(nodeId, mender, elapsedMillis);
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

    private Replica assign(Assignment assignment) {
        Replica replica = replicas.computeIfAbsent(
                assignment.name().partition(), partition -> new Replica(store.create(assignment.name())));
        replica.assign(assignment, nodeId);
        return replica;
    }

    private void settleRole(Replica replica) {
        Assignment assignment = replica.assignment;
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
                : new Follower(nodeId, upstreamOn(route), replica.log, assignment, cluster.version());
    }

    private Upstream upstreamOn(Route route) {
        return upstreams
                .computeIfAbsent(route, unused -> {
                    Upstream upstream = new Upstream(
                            store, surroundings, mender, report -> reports.add(route.ownNodeEpoch(), report));
                    return new Dialed(upstream, surroundings.dial(route.leaderNode(), route.ownNodeEpoch(), upstream));
                })
                .upstream();
    }

    private void stopUnusedUpstreams() {
        upstreams.entrySet().removeIf(entry -> {
            Route route = entry.getKey();
            Upstream upstream = entry.getValue().upstream();
            boolean isLive = !stopped
                    && cluster.isLiveAt(route.leaderNode(), route.leaderNodeEpoch())
                    && cluster.isLiveAt(nodeId, route.ownNodeEpoch());
            boolean goes = upstream.isUnused() && !(isLive && upstream.carriesErrands());
            if (goes) {
                entry.getValue().dialing().stop();
                upstream.abandonErrands();
            }
            return goes;
        });
    }

    private final class MenderHost implements Mender.Host {

        /** A follower asks its leader, which in turn asks the other followers if it finds the same damage. */
        @Override
        public List<Consumer<Repair>> peersOf(PartitionId partition) {
            Replica replica = replicas.get(partition);
            Role role = replica == null ? null : replica.role;
            List<Consumer<Repair>> peers = new ArrayList<>();
            if (role instanceof Follower follower && follower.upstream().isConnected()) {
                peers.add(follower.upstream()::send);
            } else if (role instanceof Leader leader) {
                feeds.values().stream()
                        .filter(feed -> feed.isOpen() && leader.isFollowedBy(feed.followerNode()))
                        .forEach(feed -> peers.add(feed::send));
            }
            return peers;
        }

        @Override
        public void onFinding(PartitionId partition) {
            Optional.ofNullable(replicas.get(partition)).ifPresent(Replicas.this::review);
        }
    }
}
