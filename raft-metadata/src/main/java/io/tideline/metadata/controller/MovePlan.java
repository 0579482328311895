package io.tideline.metadata.controller;

import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.protocol.PartitionId;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The reassignments that are under way and those that one tick adds, and what the nodes will hold once they have all
 * ended.
 */
final class MovePlan {
    /** Bounds the extra copies, and the work of one tick. The leaders' throttle bounds the traffic. */
    private static final int MAX_MOVES = 50;

    private final DecisionBuilder draft;
    private final List<Integer> takers;

    /** The replicas that each node is to lose. */
    private final Map<Integer, Integer> leaving = new HashMap<>();

    /** Each node's replicas, for the topics that have been asked about. */
    private final Map<UUID, Map<Integer, Integer>> byTopic = new HashMap<>();

    private int moves;

    MovePlan(DecisionBuilder draft, Set<Integer> settled) {
        this.draft = draft;
        this.takers = draft.image().nodes().stream()
                .filter(node -> settled.contains(node.id()) && node.state().takesReplicas())
                .map(NodeInfo::id)
                .toList();
        draft.image().imbalanced().stream()
                .map(draft::partition)
                .filter(PartitionMetadata::isMoving)
                .forEach(partition -> {
                    countLeaving(partition, 1);
                    // One that waits for a node which is down must not hold up the rest.
                    moves += partition.leader() != PartitionMetadata.NO_LEADER
                                    && partition.adding().stream().allMatch(draft.image()::isLive)
                            ? 1
                            : 0;
                });
    }

    /** The nodes that can be given replicas. */
    List<Integer> takers() {
        return takers;
    }

    boolean hasRoom() {
        return moves < MAX_MOVES;
    }

    boolean isIdle() {
        return moves == 0;
    }

    void move(PartitionId id, List<Integer> target) {
        PartitionMetadata now = draft.partition(id);
        Map<Integer, Integer> ofTopic = ofTopic(id);
        now.target().forEach(node -> ofTopic.merge(node, -1, Integer::sum));
        target.forEach(node -> ofTopic.merge(node, 1, Integer::sum));
        countLeaving(now, -1);
        Reassignments.start(draft, id, target, now.layout().pinned());
        countLeaving(draft.partition(id), 1);
        moves++;
    }

    /**
     * {@code others} and one more node: from the least used rack, then with the fewest replicas of this topic, and then
     * with the fewest in all.
     */
    Optional<List<Integer>> withBestTaker(PartitionId id, List<Integer> others) {
        return takers.stream()
                .filter(node -> !others.contains(node) && Capacities.room(draft.image(), node) > 0)
                .min(Comparator.<Integer>comparingLong(node -> Racks.sharing(draft.image(), others, node))
                        .thenComparingInt(node -> replicas(node, id))
                        .thenComparingInt(this::replicas))
                .map(taker -> Stream.concat(others.stream(), Stream.of(taker)).toList());
    }

    int replicas(int node) {
        return draft.image().load(node).replicas().size() - leaving.getOrDefault(node, 0);
    }

    /** How many replicas of that partition's topic the node will have. */
    int replicas(int node, PartitionId id) {
        return ofTopic(id).getOrDefault(node, 0);
    }

    int preferred(int node) {
        return draft.image().load(node).preferred();
    }

    /** The node that is the preferred leader of the fewest partitions. Those that can be given replicas come first. */
    int leastPreferred(List<Integer> nodes) {
        return Collections.min(
                nodes,
                Comparator.<Integer, Boolean>comparing(node -> !takers.contains(node))
                        .thenComparingInt(this::preferred));
    }

    List<Integer> ledByLeastPreferred(List<Integer> nodes) {
        return Stream.concat(Stream.of(leastPreferred(nodes)), nodes.stream())
                .distinct()
                .toList();
    }

    private Map<Integer, Integer> ofTopic(PartitionId id) {
        return byTopic.computeIfAbsent(id.topicId(), unused -> {
            Map<Integer, Integer> counts = new HashMap<>();
            draft.topicOf(id)
                    .partitions()
                    .forEach(partition -> partition.target().forEach(node -> counts.merge(node, 1, Integer::sum)));
            return counts;
        });
    }

    private void countLeaving(PartitionMetadata partition, int step) {
        partition.removing().forEach(node -> leaving.merge(node, step, Integer::sum));
    }
}
