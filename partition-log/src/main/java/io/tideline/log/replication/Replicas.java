package io.tideline.log.replication;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.log.store.LogStore;
import io.tideline.log.store.ReplicaLog;
import io.tideline.protocol.PartitionId;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The replicas on one node. Turns metadata into logs and roles; a log that no metadata has mentioned yet has no role and
 * is left alone. Owned by the event loop.
 */
public final class Replicas {
    /** A connection is between two node epochs, and of no use once either is over. */
    private record Route(int leaderNode, long leaderNodeEpoch, long ownNodeEpoch) {}

    private record Dialed(Upstream upstream, Surroundings.Dialing dialing) {}

    /** A role lasts as long as this stays the same. */
    private record Term(Route route, int leaderEpoch) {}

    private static final class Replica {
        final ReplicaLog log;

        @Nullable
        Assignment assignment;

        @Nullable
        Term term;

        @Nullable
        Role role;

        Replica(ReplicaLog log) {
            this.log = log;
            log.onDurable(() -> {
                if (role != null) {
                    role.onDurable();
                }
            });
        }

        void endRole() {
            Role ending = role;
            role = null;
            term = null;
            if (ending != null) {
                ending.end();
            }
        }
    }

    private final int nodeId;
    private final LogStore store;
    private final Surroundings surroundings;
    private final LeaderContext leaderContext;

    private final Map<PartitionId, Replica> replicas = new LinkedHashMap<>();
    private final Map<Route, Dialed> upstreams = new LinkedHashMap<>();
    private final Map<Integer, Feed> feeds = new LinkedHashMap<>();
    private ClusterView cluster = ClusterView.NONE;

    public Replicas(int nodeId, LogStore store, Surroundings surroundings, Duration lagLimit, MeterRegistry meters) {
        this.nodeId = nodeId;
        this.store = store;
        this.surroundings = surroundings;
        this.leaderContext = new LeaderContext(surroundings, this::cluster, lagLimit.toMillis(), meters);
        store.logs().forEach(log -> replicas.put(log.name().partition(), new Replica(log)));
        Gauge.builder("tideline.replicas", replicas, Map::size).register(meters);
    }

    /** The partitions that have a log here. */
    public Set<PartitionId> hosted() {
        return Set.copyOf(replicas.keySet());
    }

    /** This node's leadership of a partition, if it has one. */
    public @Nullable Leader leader(PartitionId partition) {
        Replica replica = replicas.get(partition);
        return replica != null && replica.role instanceof Leader leader ? leader : null;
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
        boolean sameNodes = next.liveNodeEpochs().equals(previous.liveNodeEpochs());
        (sameNodes ? assigned : replicas.values()).forEach(this::settleRole);

        stopUnusedUpstreams();
        for (Feed feed : feeds.values()) {
            if (previous.isLiveAt(feed.followerNode(), feed.followerNodeEpoch())
                    && !next.isLiveAt(feed.followerNode(), feed.followerNodeEpoch())) {
                feed.close();
            }
            feed.onMetadata();
        }
    }

    /** Takes a follower node's new connection, and closes its last, from which a late request could still come. */
    public Feed accept(int followerNode, long followerNodeEpoch, Link<ToFollower> link) {
        Feed feed = new Feed(this, surroundings, followerNode, followerNodeEpoch, link);
        Feed replaced = feeds.put(followerNode, feed);
        if (replaced != null) {
            replaced.close();
        }
        return feed;
    }

    /** Ends every role and connection, so that the logs change no more. */
    public void stop() {
        replicas.values().forEach(Replica::endRole);
        stopUnusedUpstreams();
        feeds.values().forEach(Feed::close);
    }

    ClusterView cluster() {
        return cluster;
    }

    private void delete(PartitionId partition) {
        Replica replica = replicas.remove(partition);
        if (replica != null) {
            replica.endRole();
            store.delete(replica.log);
        }
    }

    private Replica assign(Assignment assignment) {
        Replica replica = replicas.computeIfAbsent(
                assignment.name().partition(), partition -> new Replica(store.create(assignment.name())));
        replica.assignment = assignment;
        return replica;
    }

    private void settleRole(Replica replica) {
        Assignment assignment = replica.assignment;
        Long ownEpoch = cluster.liveNodeEpochs().get(nodeId);
        // A leader that restarted may have lost records that it had already sent on. It must not write others at the
        // same offsets in the same epoch, so a leadership dies with the node epoch that it was granted to.
        if (assignment == null
                || ownEpoch == null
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
                : new Follower(upstreamOn(route), replica.log, assignment, cluster.version());
    }

    private Upstream upstreamOn(Route route) {
        return upstreams
                .computeIfAbsent(route, unused -> {
                    Upstream upstream = new Upstream(store);
                    return new Dialed(upstream, surroundings.dial(route.leaderNode(), route.ownNodeEpoch(), upstream));
                })
                .upstream();
    }

    private void stopUnusedUpstreams() {
        upstreams.values().removeIf(dialed -> {
            if (dialed.upstream().isUnused()) {
                dialed.dialing().stop();
            }
            return dialed.upstream().isUnused();
        });
    }
}
