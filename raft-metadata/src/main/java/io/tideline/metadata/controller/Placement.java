package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeLoad;
import io.tideline.metadata.image.Partition;
import io.tideline.metadata.topic.TopicConfig;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;

/**
 * Chooses the nodes for one new topic. The topic is spread evenly by itself first, since its partitions tend to be busy
 * together; what does not divide goes to the nodes that carry the least.
 */
final class Placement {
    private static final Comparator<Tally> FEWEST_REPLICAS =
            Comparator.<Tally>comparingInt(node -> node.replicas).thenComparingInt(Tally::allReplicas);
    private static final Comparator<Tally> LEAST_PREFERRED = Comparator.<Tally>comparingInt(node -> node.preferred)
            .thenComparingInt(node -> node.load.preferred())
            .thenComparing(FEWEST_REPLICAS);

    private Placement() {}

    /** Each partition's replicas, the preferred leader first. Nodes that are down are used only to make up the count. */
    static List<List<Integer>> assign(ClusterImage image, SortedSet<Integer> nodes, int partitions, int replicas) {
        List<Tally> live = new ArrayList<>();
        List<Tally> down = new ArrayList<>();
        nodes.forEach(id -> (image.isLive(id) ? live : down).add(new Tally(id, image.load(id))));

        List<List<Integer>> assignment = new ArrayList<>();
        for (int i = 0; i < partitions; i++) {
            List<Tally> candidates = new ArrayList<>(live);
            down.stream()
                    .sorted(FEWEST_REPLICAS)
                    .limit(Math.max(0, replicas - live.size()))
                    .forEach(candidates::add);
            assignment.add(choose(candidates, replicas));
        }
        return assignment;
    }

    /** The partitions as they start out. Each needs a live replica. */
    static List<Partition> start(ClusterImage image, List<List<Integer>> assignment, TopicConfig config) {
        Map<Integer, Integer> leading = new HashMap<>();
        assignment.forEach(replicas -> leading.merge(replicas.get(0), 1, Integer::sum));
        Comparator<Integer> leastBusy = Comparator.<Integer>comparingInt(node -> leading.getOrDefault(node, 0))
                .thenComparingInt(node -> image.load(node).leading());

        List<Partition> partitions = new ArrayList<>();
        for (List<Integer> replicas : assignment) {
            int leader = replicas.get(0);
            if (!image.isLive(leader)) {
                leader = replicas.stream().filter(image::isLive).min(leastBusy).orElseThrow();
                leading.merge(leader, 1, Integer::sum);
            }
            // An empty log is in sync even on a node that is down.
            List<Integer> isr = Elections.withoutFenced(image, replicas, config.minInSyncReplicas(replicas.size()));
            partitions.add(new Partition(
                    replicas, isr, leader, 0, image.node(leader).orElseThrow().epoch(), 0));
        }
        return partitions;
    }

    private static List<Integer> choose(List<Tally> candidates, int replicas) {
        Tally first = Collections.min(candidates, LEAST_PREFERRED);
        candidates.remove(first);
        // A node's partitions get different seconds, so that no single node backs up all of another.
        Comparator<Tally> rarestSecond = Comparator.comparingInt(first::secondedBy);
        List<Tally> chosen = new ArrayList<>();
        while (chosen.size() < replicas - 1) {
            Tally follower = Collections.min(candidates, FEWEST_REPLICAS.thenComparing(rarestSecond));
            candidates.remove(follower);
            chosen.add(follower);
        }
        chosen.sort(rarestSecond);
        if (!chosen.isEmpty()) {
            first.seconds.merge(chosen.get(0).id, 1, Integer::sum);
        }
        chosen.add(0, first);
        first.preferred++;
        chosen.forEach(node -> node.replicas++);
        return chosen.stream().map(node -> node.id).toList();
    }

    /** What a node carried before, and what it has been given of the new topic. */
    private static final class Tally {
        final int id;
        final NodeLoad load;
        final Map<Integer, Integer> seconds = new HashMap<>();
        int replicas;
        int preferred;

        Tally(int id, NodeLoad load) {
            this.id = id;
            this.load = load;
        }

        int allReplicas() {
            return load.replicas().size() + replicas;
        }

        int secondedBy(Tally other) {
            return load.secondedBy(other.id) + seconds.getOrDefault(other.id, 0);
        }
    }
}
