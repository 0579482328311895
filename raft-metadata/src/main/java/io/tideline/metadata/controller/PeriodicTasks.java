package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.LiveSettings;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.version.Feature;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The controller's background work. It moves leaderships off nodes that should not lead, completes reassignments,
 * returns leaderships to the preferred replicas, and runs the {@link MovePlanner}. It looks only at partitions that are
 * moving or not led by their preferred replica. Its own state only delays things, so a new controller can start without
 * it.
 */
final class PeriodicTasks {
    private static final Logger LOG = LoggerFactory.getLogger(PeriodicTasks.class);

    /**
     * How long a node must have been up before it is given leaderships or replicas, so that it is warm and others may
     * have come too.
     */
    static final long SETTLING_MILLIS = 5_000;

    /** Writes wait during a handover, so one that failed is not tried again at once. */
    private static final long RETRY_MILLIS = 10_000;

    /** Each handover makes clients refresh their metadata. A node in controlled shutdown is exempt from this limit. */
    static final int HANDOVERS_PER_TICK = 100;

    /**
     * How long a node that gave up a leadership is given no leaderships or replicas. It doubles with each repeat, up to
     * the maximum.
     */
    private static final long FIRST_BACKOFF_MILLIS = 10_000;

    private static final long MAX_BACKOFF_MILLIS = 320_000;

    private record Backoff(long millis, long untilMillis) {}

    private record Attempt(int leaderEpoch, long retryMillis) {}

    private final ControllerSettings defaults;
    private final Map<Long, Long> firstSeenMillisByNodeEpoch = new HashMap<>();
    private final Map<PartitionId, Attempt> attempts = new HashMap<>();
    private final Map<Integer, Backoff> backoffs = new HashMap<>();
    private long nowMillis;

    PeriodicTasks(ControllerSettings defaults) {
        this.defaults = defaults;
    }

    void advanceTime(long elapsedMillis) {
        nowMillis += elapsedMillis;
    }

    void couldNotLead(int node) {
        Backoff last = backoffs.get(node);
        long millis = last == null
                ? FIRST_BACKOFF_MILLIS
                : last.untilMillis() > nowMillis ? last.millis() : Math.min(MAX_BACKOFF_MILLIS, 2 * last.millis());
        backoffs.put(node, new Backoff(millis, nowMillis + millis));
    }

    void decide(DecisionBuilder draft) {
        publishDefaults(draft);
        ClusterImage image = draft.image();
        ControllerSettings settings = defaults.under(image);
        attempts.values().removeIf(attempt -> attempt.retryMillis() <= nowMillis);
        backoffs.values().removeIf(backoff -> backoff.untilMillis() + MAX_BACKOFF_MILLIS <= nowMillis);
        Set<Integer> settled = settledNodes(image);
        Round round = new Round(draft);
        for (NodeInfo node : image.nodes()) {
            if (!node.fenced()
                    && !node.state().wantsToLead()
                    && image.load(node.id()).leading() > 0) {
                round.handOverLeaderships(node);
            }
        }
        for (PartitionId id : image.imbalanced()) {
            if (round.left <= 0) {
                break;
            }
            if (Reassignments.mayEnd(draft, id)) {
                round.endMove(id);
            } else if (settings.returnLeaders()) {
                round.returnToPreferred(id, settled);
            }
        }
        MovePlanner.plan(draft, settled, settings.balanceReplicas());
    }

    private void publishDefaults(DecisionBuilder draft) {
        ClusterImage image = draft.image();
        if (image.clusterVersion().has(Feature.CONTROLLERS_DEFAULTS)
                && !image.settings().madeFor(LiveSettings.CONTROLLERS_FILE).equals(defaults.topicDefaults())) {
            LOG.info(
                    "The defaults from the controller's file change from {} to {}",
                    image.settings().madeFor(LiveSettings.CONTROLLERS_FILE),
                    defaults.topicDefaults());
            draft.add(MetadataRecord.newBuilder()
                    .setSettings(LiveSettings.encode(LiveSettings.CONTROLLERS_FILE, defaults.topicDefaults())));
        }
    }

    private Set<Integer> settledNodes(ClusterImage image) {
        List<NodeInfo> live =
                image.nodes().stream().filter(node -> !node.fenced()).toList();
        firstSeenMillisByNodeEpoch
                .keySet()
                .retainAll(live.stream().map(NodeInfo::epoch).collect(Collectors.toSet()));
        live.forEach(node -> firstSeenMillisByNodeEpoch.putIfAbsent(node.epoch(), nowMillis));
        return live.stream()
                .filter(node -> node.steady()
                        && !node.state().stopping()
                        && nowMillis - firstSeenMillisByNodeEpoch.getOrDefault(node.epoch(), nowMillis)
                                >= SETTLING_MILLIS)
                .map(NodeInfo::id)
                .filter(node -> backoffs.getOrDefault(node, new Backoff(0, 0)).untilMillis() <= nowMillis)
                .collect(Collectors.toSet());
    }

    /** One tick's handovers. */
    private final class Round {
        private final DecisionBuilder draft;
        private final Map<Integer, Integer> promised = new HashMap<>();
        int left = HANDOVERS_PER_TICK;

        Round(DecisionBuilder draft) {
            this.draft = draft;
        }

        void handOverLeaderships(NodeInfo node) {
            for (PartitionId id : draft.image().load(node.id()).replicas()) {
                PartitionMetadata now = draft.partition(id);
                if (now.leader() == node.id()
                        && !now.isHandingOver()
                        && (node.state().stopping() || (left > 0 && mayTry(id, now)))) {
                    best(now, Handovers.relievers(draft.image(), now))
                            .ifPresent(successor -> handOver(id, now, successor));
                }
            }
        }

        void endMove(PartitionId id) {
            PartitionMetadata now = draft.partition(id);
            if (now.removing().isEmpty()) {
                draft.change(id, now.next(now.isr(), now.flags()).moved());
            } else if (!canDrain(now) && now.target().contains(now.leader())) {
                // The leader keeps its log, so nothing is lost.
                draft.change(
                        id,
                        now.ledBy(draft.image().node(now.leader()), now.flags()).moved());
            } else if (mayTry(id, now)) {
                List<NodeInfo> candidates = Elections.electable(draft.image(), now)
                        .filter(node -> now.target().contains(node.id())
                                && !node.state().stopping())
                        .toList();
                candidates.stream()
                        .filter(node -> node.id() == now.leader())
                        .findAny()
                        .or(() -> best(now, candidates.stream()))
                        .ifPresent(successor -> handOver(id, now, successor));
            }
        }

        void returnToPreferred(PartitionId id, Set<Integer> settled) {
            PartitionMetadata now = draft.partition(id);
            if (!now.isMoving()
                    && now.leader() != now.preferred()
                    && settled.contains(now.preferred())
                    && mayTry(id, now)) {
                Handovers.fit(draft.image(), now)
                        .filter(node -> node.id() == now.preferred())
                        .findAny()
                        .ifPresent(successor -> handOver(id, now, successor));
            }
        }

        /** The preferred leader if it is fit, which spares a second handover, and otherwise the least busy. */
        private Optional<NodeInfo> best(PartitionMetadata now, Stream<NodeInfo> candidates) {
            return candidates.min(Elections.bestFirst(
                    now,
                    node -> node == now.preferred()
                            ? -1
                            : draft.image().load(node).leading() + promised.getOrDefault(node, 0)));
        }

        private boolean mayTry(PartitionId id, PartitionMetadata now) {
            Attempt last = attempts.get(id);
            return now.leader() != PartitionMetadata.NO_LEADER
                    && !now.isHandingOver()
                    && (last == null || last.leaderEpoch() != now.leaderEpoch())
                    && canDrain(now);
        }

        /** Nothing commits while a member of the ISR is down or behind. */
        private boolean canDrain(PartitionMetadata now) {
            return now.isr().stream()
                    .allMatch(node -> draft.image().isLive(node) && now.flags().isTrusted(node));
        }

        private void handOver(PartitionId id, PartitionMetadata now, NodeInfo successor) {
            draft.change(id, now.handingTo(successor.id()));
            attempts.put(id, new Attempt(now.leaderEpoch(), nowMillis + RETRY_MILLIS));
            promised.merge(successor.id(), 1, Integer::sum);
            left--;
        }
    }
}
