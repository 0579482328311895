package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeLoad;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.topic.TopicConfig;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;

/**
 * Chooses the nodes for one topic's new partitions. The topic is spread evenly by itself first, since its partitions
 * tend to be busy together; what does not divide goes to the nodes that carry the least. Spreading each partition over racks
 * comes before both.
 */
final class Placement {
    private static final Comparator<Tally> FEWEST_REPLICAS = Comparator.<Tally>comparingInt(node -> node.replicas)
            .thenComparingInt(node -> node.load.replicas().size());
    private static final Comparator<Tally> LEAST_PREFERRED = Comparator.<Tally>comparingInt(node -> node.preferred)
            .thenComparingInt(node -> node.load.preferred())
            .thenComparing(FEWEST_REPLICAS);

    private Placement() {}

    /**
     * Each new partition's replicas, the preferred leader first. Nodes that are down are used only to make up the count.
     *
     * @param present the partitions that the topic already has, which count towards its spread
     */
    static List<List<Integer>> assign(
            ClusterImage image,
            SortedSet<Integer> nodes,
            List<PartitionMetadata> present,
            int partitions,
            int replicas) {
        List<Tally> usable = nodes.stream()
                .sorted(Comparator.comparing(node -> !image.isLive(node)))
                .limit(Math.max(replicas, nodes.stream().filter(image::isLive).count()))
                .map(node -> new Tally(node, Racks.of(image, node), image.load(node)))
                .toList();
        int held = count(present, usable);
        // All preferred leaders are chosen before any other replica, so that the others can even the totals up.
        List<Tally> firsts = new ArrayList<>();
        for (int i = 0; i < partitions; i++) {
            Tally first = Collections.min(usable, LEAST_PREFERRED);
            first.preferred++;
            first.replicas++;
            firsts.add(first);
        }
        int fairShare = (held + partitions * replicas + usable.size() - 1) / usable.size();
        List<List<Integer>> assignment = new ArrayList<>();
        for (Tally first : firsts) {
            assignment.add(fill(first, usable, replicas, fairShare));
        }
        evenOut(image, assignment, usable);
        return assignment;
    }

    /** The partitions as they start out. Each needs a live replica. */
    static List<PartitionMetadata> start(
            ClusterImage image, List<List<Integer>> assignment, TopicConfig config, boolean pinned) {
        Map<Integer, Integer> leading = new HashMap<>();
        assignment.forEach(replicas -> leading.merge(replicas.get(0), 1, Integer::sum));
        Comparator<Integer> leastBusy = Comparator.<Integer>comparingInt(node -> leading.getOrDefault(node, 0))
                .thenComparingInt(node -> image.load(node).leading());

        List<PartitionMetadata> partitions = new ArrayList<>();
        for (List<Integer> replicas : assignment) {
            int leader = replicas.get(0);
            if (!isSteady(image, leader)) {
                leader = replicas.stream()
                        .filter(image::isLive)
                        .min(Comparator.<Integer, Boolean>comparing(node -> !isSteady(image, node))
                                .thenComparing(leastBusy))
                        .orElseThrow();
                leading.merge(leader, 1, Integer::sum);
            }
            // An empty log is in sync even on a node that is down.
            List<Integer> isr = withoutFenced(
                    image,
                    replicas,
                    config.minInSyncReplicas(replicas.size(), image.settings().clusterDefaults()));
            PartitionMetadata partition = new PartitionMetadata(
                    replicas, isr, leader, 0, image.node(leader).orElseThrow().epoch(), 0);
            partitions.add(pinned ? partition.pinned() : partition);
        }
        return partitions;
    }

    /** Adds the partitions to the tallies, and returns how many of their replicas are on those nodes. */
    private static int count(List<PartitionMetadata> present, List<Tally> usable) {
        Map<Integer, Tally> byId = new HashMap<>();
        usable.forEach(node -> byId.put(node.id, node));
        for (PartitionMetadata partition : present) {
            for (int id : partition.replicas()) {
                Tally node = byId.get(id);
                if (node != null) {
                    node.replicas++;
                    node.preferred += id == partition.replicas().get(0) ? 1 : 0;
                }
            }
        }
        return usable.stream().mapToInt(node -> node.replicas).sum();
    }

    /** The last partitions can find that the node with the fewest replicas is already their preferred leader. */
    private static void evenOut(ClusterImage image, List<List<Integer>> assignment, List<Tally> usable) {
        for (boolean moved = true; moved; ) {
            Tally fewest = Collections.min(usable, FEWEST_REPLICAS);
            Tally most = Collections.max(usable, FEWEST_REPLICAS);
            Optional<List<Integer>> movable = most.replicas - fewest.replicas < 2
                    ? Optional.empty()
                    : assignment.stream()
                            .filter(replicas -> replicas.indexOf(most.id) > 0
                                    && !replicas.contains(fewest.id)
                                    && Racks.staySpread(image, replicas, most.id, fewest.id))
                            .max(Comparator.comparingInt(replicas -> replicas.indexOf(most.id)));
            moved = movable.isPresent();
            if (moved) {
                movable.get().set(movable.get().indexOf(most.id), fewest.id);
                most.replicas--;
                fewest.replicas++;
            }
        }
    }

    private static boolean isSteady(ClusterImage image, int node) {
        return image.node(node)
                .filter(info -> !info.fenced() && info.steady() && info.state().wantsToLead())
                .isPresent();
    }

    /** Never below the minimum: a member that is down holds the high watermark back, so nothing commits on too few disks. */
    private static List<Integer> withoutFenced(ClusterImage image, List<Integer> replicas, int minimum) {
        List<Integer> kept = new ArrayList<>(replicas);
        for (int i = kept.size() - 1; i >= 0 && kept.size() > minimum; i--) {
            if (!image.isLive(kept.get(i))) {
                kept.remove(i);
            }
        }
        return kept;
    }

    private static List<Integer> fill(Tally first, List<Tally> usable, int replicas, int fairShare) {
        // A node's partitions get different second replicas, so that its work can spread over the whole cluster when it
        // fails.
        Comparator<Tally> bestSecond = Comparator.<Tally, Boolean>comparing(node -> node.replicas >= fairShare)
                .thenComparingInt(first::secondedBy)
                .thenComparing(FEWEST_REPLICAS);
        List<Tally> candidates = new ArrayList<>(usable);
        candidates.remove(first);
        List<Integer> chosen = new ArrayList<>(List.of(first.id));
        List<String> racks = new ArrayList<>(List.of(first.rack));
        Comparator<Tally> emptiestRack = Comparator.comparingInt(node -> Collections.frequency(racks, node.rack));
        while (chosen.size() < replicas) {
            Tally next = Collections.min(
                    candidates, emptiestRack.thenComparing(chosen.size() == 1 ? bestSecond : FEWEST_REPLICAS));
            racks.add(next.rack);
            candidates.remove(next);
            chosen.add(next.id);
            next.replicas++;
        }
        if (replicas > 1) {
            first.secondReplicas.merge(chosen.get(1), 1, Integer::sum);
        }
        return chosen;
    }

    /** What a node carried before, and what it has of this topic. */
    private static final class Tally {
        final int id;
        final String rack;
        final NodeLoad load;
        final Map<Integer, Integer> secondReplicas = new HashMap<>();
        int replicas;
        int preferred;

        Tally(int id, String rack, NodeLoad load) {
            this.id = id;
            this.rack = rack;
            this.load = load;
        }

        int secondedBy(Tally other) {
            return load.secondedBy(other.id) + secondReplicas.getOrDefault(other.id, 0);
        }
    }
}
