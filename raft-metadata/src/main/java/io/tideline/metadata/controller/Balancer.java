package io.tideline.metadata.controller;

import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.NodeState;
import io.tideline.metadata.image.Partition;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.PartitionId;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/**
 * Plans the moves that empty a node which is leaving, and those that give a new node its share. Nothing else moves a
 * replica: not an outage, and not the creation or deletion of topics. So a steady cluster has no moves, and each one
 * that is made is needed.
 */
final class Balancer {
    /** Bounds the extra copies, and the work of one tick. The leaders' throttle bounds the traffic. */
    static final int MAX_MOVES = 50;

    private final Draft draft;
    private final List<Integer> takers;

    /** The replicas that each node is to lose when the moves under way end. */
    private final Map<Integer, Integer> leaving = new HashMap<>();

    private int moves;

    /** Whether something is left that cannot be done yet. */
    private boolean waits;

    private Balancer(Draft draft, Set<Integer> settled) {
        this.draft = draft;
        this.takers = draft.image().nodes().stream()
                .filter(node -> settled.contains(node.id()) && node.state().takesReplicas())
                .map(NodeInfo::id)
                .toList();
        draft.image().restless().stream()
                .map(draft::partition)
                .filter(Partition::isMoving)
                .forEach(partition -> {
                    count(partition, 1);
                    // One that waits for a node which is down must not hold up the rest.
                    moves += partition.adding().stream().allMatch(draft.image()::isLive) ? 1 : 0;
                });
    }

    /**
     * @param settled the nodes that have been up and well for a while
     * @param share false while balancing is paused. A decommissioning goes on all the same.
     */
    static void plan(Draft draft, Set<Integer> settled, boolean share) {
        List<NodeInfo> nodes = draft.image().nodes();
        List<NodeInfo> leavers = nodes.stream()
                .filter(node -> node.state().duty() == NodeState.Duty.DECOMMISSIONING)
                .toList();
        List<Integer> newcomers = nodes.stream()
                .filter(node ->
                        share && node.state().awaitsShare() && node.state().wantsToLead() && !node.fenced())
                .map(NodeInfo::id)
                .toList();
        if (leavers.isEmpty() && newcomers.isEmpty()) {
            return;
        }
        Balancer balancer = new Balancer(draft, settled);
        leavers.forEach(balancer::drain);
        // Nodes that come together are served together, or the first would be given what the next must take from it.
        if (!newcomers.isEmpty() && settled.containsAll(newcomers)) {
            balancer.serve(newcomers);
        }
    }

    private void drain(NodeInfo node) {
        if (draft.image().load(node.id()).replicas().isEmpty()) {
            Membership.retire(draft, node);
        }
        for (PartitionId id : draft.image().load(node.id()).replicas()) {
            Partition now = draft.partition(id);
            if (moves < MAX_MOVES && now.target().contains(node.id()) && now.leader() != Partition.NO_LEADER) {
                List<Integer> rest = now.target().stream()
                        .filter(other -> other != node.id())
                        .toList();
                bestTaker(id, rest)
                        .ifPresent(taker -> move(
                                id,
                                now.preferred() == node.id()
                                        ? ledByLeastPreferred(plus(rest, taker))
                                        : plus(rest, taker)));
            }
        }
    }

    private void serve(List<Integer> newcomers) {
        growDefaults();
        boolean moved = true;
        while (moved && moves < MAX_MOVES) {
            moved = newcomers.stream()
                    .sorted(Comparator.comparingInt(this::replicas))
                    .anyMatch(this::giveReplicaTo);
        }
        if (moves > 0) {
            return;
        }
        int reordered = 0;
        while (reordered < Steward.HANDOVERS_PER_TICK && evenOutOnePreferred()) {
            reordered++;
        }
        if (reordered == 0 && !waits) {
            newcomers.forEach(id -> draft.change(
                    id, draft.image().node(id).orElseThrow().state().withShare()));
        }
    }

    /** A topic that was made when there were too few nodes for the default count of replicas gets the rest. */
    private void growDefaults() {
        int wanted = Math.min(TopicCreation.DEFAULT_REPLICAS, takers.size());
        for (Topic topic : draft.image().topics()) {
            for (int index = 0;
                    topic.config().hasDefaultReplicas()
                            && index < topic.partitions().size()
                            && moves < MAX_MOVES;
                    index++) {
                Partition now = topic.partitions().get(index);
                PartitionId id = new PartitionId(topic.id(), index);
                if (now.target().size() < wanted && !now.layout().pinned() && isReady(now)) {
                    List<Integer> grown = now.target();
                    while (grown.size() < wanted) {
                        grown = plus(grown, bestTaker(id, grown).orElseThrow());
                    }
                    move(id, grown);
                }
            }
        }
    }

    /** From the fullest node that has one to give, and of the topic in which the two differ most. */
    private boolean giveReplicaTo(int newcomer) {
        Map<UUID, Integer> own = byTopic(newcomer);
        for (int giver : sortedBy(node -> -replicas(node))) {
            if (replicas(giver) - replicas(newcomer) < 2) {
                return false;
            }
            Map<UUID, Integer> theirs = byTopic(giver);
            boolean wantsFirst = preferred(giver) - preferred(newcomer) >= 2;
            Optional<PartitionId> chosen = draft.image().load(giver).replicas().stream()
                    .filter(id -> mayGive(draft.partition(id), giver, newcomer))
                    .max(Comparator.<PartitionId>comparingInt(
                                    id -> theirs.getOrDefault(id.topicId(), 0) - own.getOrDefault(id.topicId(), 0))
                            .thenComparing(id -> (draft.partition(id).preferred() == giver) == wantsFirst));
            if (chosen.isPresent()) {
                move(
                        chosen.get(),
                        draft.partition(chosen.get()).replicas().stream()
                                .map(node -> node == giver ? newcomer : node)
                                .toList());
                return true;
            }
        }
        return false;
    }

    private boolean mayGive(Partition now, int giver, int newcomer) {
        return !now.layout().pinned()
                && now.target().contains(giver)
                && !now.target().contains(newcomer)
                && Racks.staySpread(draft.image(), now.target(), giver, newcomer)
                && isReady(now);
    }

    /** Changes the order of one partition's replicas, which copies nothing. */
    private boolean evenOutOnePreferred() {
        int fewest = takers.stream().mapToInt(this::preferred).min().orElse(0);
        for (int giver : sortedBy(node -> -preferred(node))) {
            if (preferred(giver) - fewest < 2) {
                return false;
            }
            Map<UUID, Map<Integer, Integer>> firsts = new HashMap<>();
            ToIntFunction<PartitionId> gain = id -> {
                Map<Integer, Integer> ofTopic =
                        firsts.computeIfAbsent(id.topicId(), topic -> firstReplicas(draft.topicOf(id)));
                return ofTopic.getOrDefault(giver, 0)
                        - ofTopic.getOrDefault(
                                leastPreferred(draft.partition(id).replicas()), 0);
            };
            Optional<PartitionId> chosen = draft.image().load(giver).replicas().stream()
                    .filter(id -> {
                        Partition now = draft.partition(id);
                        return now.preferred() == giver
                                && !now.layout().pinned()
                                && !now.isMoving()
                                && preferred(giver) - preferred(leastPreferred(now.replicas())) >= 2;
                    })
                    .max(Comparator.comparingInt(gain));
            if (chosen.isPresent()) {
                Moves.start(
                        draft,
                        chosen.get(),
                        ledByLeastPreferred(draft.partition(chosen.get()).replicas()),
                        false);
                return true;
            }
        }
        return false;
    }

    private boolean isReady(Partition now) {
        boolean ready = !now.isMoving()
                && now.leader() != Partition.NO_LEADER
                && now.isr().size() == now.replicas().size();
        waits |= !ready;
        return ready;
    }

    /** In the emptiest rack, and then with the least of the topic and of everything. */
    private Optional<Integer> bestTaker(PartitionId id, List<Integer> others) {
        Map<Integer, Integer> ofTopic = new HashMap<>();
        draft.topicOf(id)
                .partitions()
                .forEach(partition -> partition.target().forEach(node -> ofTopic.merge(node, 1, Integer::sum)));
        return takers.stream()
                .filter(node -> !others.contains(node))
                .min(Comparator.<Integer>comparingLong(node -> Racks.sharing(draft.image(), others, node))
                        .thenComparingInt(node -> ofTopic.getOrDefault(node, 0))
                        .thenComparingInt(this::replicas));
    }

    private void move(PartitionId id, List<Integer> target) {
        Partition now = draft.partition(id);
        count(now, -1);
        Moves.start(draft, id, target, now.layout().pinned());
        count(draft.partition(id), 1);
        moves++;
    }

    private void count(Partition partition, int step) {
        partition.removing().forEach(node -> leaving.merge(node, step, Integer::sum));
    }

    private int replicas(int node) {
        return draft.image().load(node).replicas().size() - leaving.getOrDefault(node, 0);
    }

    private int preferred(int node) {
        return draft.image().load(node).preferred();
    }

    /** Of those that can be given anything, if any can. */
    private int leastPreferred(List<Integer> nodes) {
        return Collections.min(
                nodes,
                Comparator.<Integer, Boolean>comparing(node -> !takers.contains(node))
                        .thenComparingInt(this::preferred));
    }

    private List<Integer> ledByLeastPreferred(List<Integer> nodes) {
        return Stream.concat(Stream.of(leastPreferred(nodes)), nodes.stream())
                .distinct()
                .toList();
    }

    private List<Integer> sortedBy(ToIntFunction<Integer> key) {
        return takers.stream().sorted(Comparator.comparingInt(key)).toList();
    }

    private Map<UUID, Integer> byTopic(int node) {
        Map<UUID, Integer> counts = new HashMap<>();
        draft.image().load(node).replicas().stream()
                .filter(id -> draft.partition(id).target().contains(node))
                .forEach(id -> counts.merge(id.topicId(), 1, Integer::sum));
        return counts;
    }

    private static Map<Integer, Integer> firstReplicas(Topic topic) {
        Map<Integer, Integer> counts = new HashMap<>();
        topic.partitions().forEach(partition -> counts.merge(partition.preferred(), 1, Integer::sum));
        return counts;
    }

    private static List<Integer> plus(List<Integer> nodes, int node) {
        return Stream.concat(nodes.stream(), Stream.of(node)).toList();
    }
}
