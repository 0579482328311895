package io.tideline.metadata.controller;

import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.PartitionId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/**
 * One tick's steps towards giving new nodes their share of replicas and preferred leaderships. It goes through a node's
 * replicas once, however many it takes.
 */
final class ReplicaBalancer {
    /** No further step is begun once a tick has gone through this many, as heartbeats wait behind it. */
    private static final int REPLICAS_PER_TICK = 20_000;

    private final DecisionBuilder draft;
    private final MovePlan plan;

    /**
     * The partitions that could move, by source and new node and then by topic. Those whose preferred leader is the
     * source come first.
     */
    private final Map<List<Integer>, Collection<Deque<PartitionId>>> movable = new HashMap<>();

    /** By node, and then by topic, the partitions whose preferred leader it is. */
    private final Map<Integer, Collection<Deque<PartitionId>>> preferredByNode = new HashMap<>();

    private final Map<UUID, Map<Integer, Integer>> preferredByTopic = new HashMap<>();

    private int examined;

    /** Whether something is left that cannot be done yet. */
    private boolean waits;

    ReplicaBalancer(DecisionBuilder draft, MovePlan plan) {
        this.draft = draft;
        this.plan = plan;
    }

    void serve(List<Integer> newcomers) {
        growDefaults();
        boolean moved = true;
        while (moved && plan.hasRoom() && examined < REPLICAS_PER_TICK) {
            moved = newcomers.stream()
                    .sorted(Comparator.comparingInt(plan::replicas))
                    .anyMatch(this::giveReplicaTo);
        }
        if (!plan.isIdle()) {
            return;
        }
        int reordered = 0;
        while (reordered < PeriodicTasks.HANDOVERS_PER_TICK
                && (reordered == 0 || examined < REPLICAS_PER_TICK)
                && evenOutOnePreferred()) {
            reordered++;
        }
        if (reordered == 0 && !waits) {
            newcomers.forEach(id -> draft.change(
                    id, draft.image().node(id).orElseThrow().state().withAwaitsShare(false)));
        }
    }

    /** A topic that was made when there were too few nodes for the default count of replicas gets the rest. */
    private void growDefaults() {
        int wanted = Math.min(TopicCreation.DEFAULT_REPLICAS, plan.takers().size());
        for (Topic topic : draft.image().topics()) {
            for (int index = 0;
                    topic.config().hasDefaultReplicas()
                            && index < topic.partitions().size()
                            && plan.hasRoom();
                    index++) {
                PartitionMetadata now = topic.partitions().get(index);
                if (now.target().size() < wanted && !now.layout().pinned() && isReady(now)) {
                    PartitionId id = new PartitionId(topic.id(), index);
                    List<Integer> grown = now.target();
                    for (int count = grown.size(); count < wanted; count++) {
                        grown = plan.withBestTaker(id, grown).orElse(grown);
                    }
                    if (grown.size() > now.target().size()) {
                        plan.move(id, grown);
                    }
                }
            }
        }
    }

    /** From the fullest node that has one to give, and of the topic in which the two differ most. */
    private boolean giveReplicaTo(int newcomer) {
        for (int giver : mostFirst(plan::replicas)) {
            if (plan.replicas(giver) - plan.replicas(newcomer) < 2 || Capacities.room(draft.image(), newcomer) == 0) {
                return false;
            }
            Predicate<PartitionId> mayGive = id -> mayGive(draft.partition(id), giver, newcomer);
            Collection<Deque<PartitionId>> topics =
                    movable.computeIfAbsent(List.of(giver, newcomer), pair -> byTopic(giver, mayGive));
            boolean wantsFirst = plan.preferred(giver) - plan.preferred(newcomer) >= 2;
            Optional<PartitionId> chosen = best(
                    topics,
                    wantsFirst,
                    mayGive,
                    Comparator.<PartitionId>comparingInt(id -> plan.replicas(giver, id) - plan.replicas(newcomer, id))
                            .thenComparing(id -> (draft.partition(id).preferred() == giver) == wantsFirst));
            if (chosen.isPresent()) {
                plan.move(
                        chosen.get(),
                        draft.partition(chosen.get()).replicas().stream()
                                .map(node -> node == giver ? newcomer : node)
                                .toList());
                return true;
            }
        }
        return false;
    }

    private boolean mayGive(PartitionMetadata now, int giver, int newcomer) {
        return !now.layout().pinned()
                && now.target().contains(giver)
                && !now.target().contains(newcomer)
                && Racks.staySpread(draft.image(), now.target(), giver, newcomer)
                && isReady(now);
    }

    /** Changes the order of one partition's replicas, which copies nothing. */
    private boolean evenOutOnePreferred() {
        int fewest = plan.takers().stream().mapToInt(plan::preferred).min().orElse(0);
        for (int giver : mostFirst(plan::preferred)) {
            if (plan.preferred(giver) - fewest < 2) {
                return false;
            }
            Predicate<PartitionId> helps = id -> {
                PartitionMetadata now = draft.partition(id);
                return now.preferred() == giver
                        && !now.layout().pinned()
                        && !now.isMoving()
                        && plan.preferred(giver) - plan.preferred(nextPreferred(id)) >= 2;
            };
            Optional<PartitionId> chosen = best(
                    preferredByNode.computeIfAbsent(giver, node -> byTopic(node, helps)),
                    true,
                    helps,
                    Comparator.comparingInt(id -> preferredOfTopic(id).getOrDefault(giver, 0)
                            - preferredOfTopic(id).getOrDefault(nextPreferred(id), 0)));
            if (chosen.isPresent()) {
                PartitionId id = chosen.get();
                preferredOfTopic(id).merge(giver, -1, Integer::sum);
                preferredOfTopic(id).merge(nextPreferred(id), 1, Integer::sum);
                Reassignments.start(
                        draft, id, plan.ledByLeastPreferred(draft.partition(id).replicas()), false);
                return true;
            }
        }
        return false;
    }

    private int nextPreferred(PartitionId id) {
        return plan.leastPreferred(draft.partition(id).replicas());
    }

    /** Damage that cannot be repaired would stop a new replica for good, so such a partition is neither moved nor waited for. */
    private boolean isReady(PartitionMetadata now) {
        if (!now.flags().damaged().isEmpty()) {
            return false;
        }
        boolean ready = !now.isMoving()
                && now.leader() != PartitionMetadata.NO_LEADER
                && now.isr().size() == now.replicas().size();
        waits |= !ready;
        return ready;
    }

    private Collection<Deque<PartitionId>> byTopic(int node, Predicate<PartitionId> wanted) {
        examined += draft.image().load(node).replicas().size();
        Map<UUID, Deque<PartitionId>> topics = new LinkedHashMap<>();
        draft.image().load(node).replicas().stream().filter(wanted).forEach(id -> {
            Deque<PartitionId> ofTopic = topics.computeIfAbsent(id.topicId(), topic -> new ArrayDeque<>());
            if (draft.partition(id).preferred() == node) {
                ofTopic.addFirst(id);
            } else {
                ofTopic.addLast(id);
            }
        });
        return topics.values();
    }

    /** Compares one partition of each topic, from one end of its list, and drops those that no longer qualify. */
    private static Optional<PartitionId> best(
            Collection<Deque<PartitionId>> topics,
            boolean fromFront,
            Predicate<PartitionId> qualifies,
            Comparator<PartitionId> order) {
        List<PartitionId> candidates = new ArrayList<>();
        for (Deque<PartitionId> topic : topics) {
            for (Iterator<PartitionId> ids = fromFront ? topic.iterator() : topic.descendingIterator();
                    ids.hasNext(); ) {
                PartitionId id = ids.next();
                if (qualifies.test(id)) {
                    candidates.add(id);
                    break;
                }
                ids.remove();
            }
        }
        return candidates.stream().max(order);
    }

    private List<Integer> mostFirst(ToIntFunction<Integer> figure) {
        return plan.takers().stream()
                .sorted(Comparator.comparingInt(figure).reversed())
                .toList();
    }

    private Map<Integer, Integer> preferredOfTopic(PartitionId id) {
        return preferredByTopic.computeIfAbsent(id.topicId(), unused -> {
            Map<Integer, Integer> counts = new HashMap<>();
            draft.topicOf(id).partitions().forEach(partition -> counts.merge(partition.preferred(), 1, Integer::sum));
            return counts;
        });
    }
}
