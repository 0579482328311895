package io.tideline.metadata.controller;

import io.tideline.metadata.image.Capacity;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** Keeps the counts of partitions and replicas within the capacity that each node has reported for its heap. */
final class Capacities {
    private static final String REMEDY = "give it a larger heap, or add nodes.";

    private Capacities() {}

    /** How many more replicas a node can take. Those that are moving away still count. */
    static int room(ClusterImage image, int node) {
        return Math.max(
                0, of(image, node).replicas() - image.load(node).replicas().size());
    }

    /** Like {@link Placement#assign}, but leaves out a node that cannot take its part if the others can. */
    static List<List<Integer>> assign(
            ClusterImage image,
            SortedSet<Integer> nodes,
            List<PartitionMetadata> present,
            int partitions,
            int replicas) {
        List<List<Integer>> first = Placement.assign(image, nodes, present, partitions, replicas);
        SortedSet<Integer> roomy = new TreeSet<>(nodes);
        List<List<Integer>> assignment = first;
        while (roomy.removeAll(overfilled(image, assignment).keySet())) {
            if (roomy.stream().filter(image::isLive).count() < replicas) {
                return first;
            }
            assignment = Placement.assign(image, roomy, present, partitions, replicas);
        }
        return assignment;
    }

    /** For new partitions. {@code what} begins the message. */
    static Optional<Refusal> checkNew(ClusterImage image, String what, List<List<Integer>> assignment) {
        return image.nodes().stream()
                .filter(node -> image.partitionCount() + assignment.size()
                        > node.capacity().partitions())
                .findFirst()
                .map(node -> what
                        + "the cluster has %d partitions, and the heap of node %d can hold the metadata of %d. Use fewer, delete a topic, or give that node a larger heap."
                                .formatted(
                                        image.partitionCount(),
                                        node.id(),
                                        node.capacity().partitions()))
                .or(() -> lackOfRoom(image, assignment)
                        .map(lack -> what + lack + " Use fewer partitions, delete a topic, " + REMEDY))
                .map(message -> new Refusal(ErrorCode.INVALID_PARTITIONS, message));
    }

    static Optional<Refusal> checkMove(
            ClusterImage image, String what, PartitionMetadata partition, List<Integer> target) {
        List<Integer> added = target.stream()
                .filter(node -> !partition.replicas().contains(node))
                .toList();
        return lackOfRoom(image, List.of(added))
                .map(lack -> new Refusal(
                        ErrorCode.INVALID_REPLICA_ASSIGNMENT, what + lack + " Choose another node, " + REMEDY));
    }

    /** Whether each of a node's replicas can go to one of the others that has none of that partition. */
    static Optional<Refusal> checkDrain(ClusterImage image, String what, int leaver, List<NodeInfo> others) {
        Map<Integer, Integer> rooms = new HashMap<>();
        others.forEach(node -> rooms.put(node.id(), room(image, node.id())));
        for (PartitionId id : image.load(leaver).replicas()) {
            List<Integer> target = image.partition(id).orElseThrow().target();
            if (target.contains(leaver)) {
                Optional<Map.Entry<Integer, Integer>> taker = rooms.entrySet().stream()
                        .filter(node -> node.getValue() > 0 && !target.contains(node.getKey()))
                        .max(Map.Entry.comparingByValue());
                if (taker.isEmpty()) {
                    return Optional.of(
                            new Refusal(
                                    ErrorCode.INVALID_REQUEST,
                                    what
                                            + "the heaps of the nodes that could take its replicas cannot hold them all. Add a node, or give them larger heaps."));
                }
                taker.get().setValue(taker.get().getValue() - 1);
            }
        }
        return Optional.empty();
    }

    private static Optional<String> lackOfRoom(ClusterImage image, List<List<Integer>> assignment) {
        return overfilled(image, assignment).entrySet().stream()
                .findFirst()
                .map(node -> "node %d has %d replicas and would get %d more, but its heap can hold %d."
                        .formatted(
                                node.getKey(),
                                image.load(node.getKey()).replicas().size(),
                                node.getValue(),
                                of(image, node.getKey()).replicas()));
    }

    /** The nodes that lack room for what they would get, and how many that is. */
    private static Map<Integer, Integer> overfilled(ClusterImage image, List<List<Integer>> assignment) {
        Map<Integer, Integer> added = new TreeMap<>();
        assignment.forEach(replicas -> replicas.forEach(node -> added.merge(node, 1, Integer::sum)));
        added.entrySet().removeIf(node -> node.getValue() <= room(image, node.getKey()));
        return added;
    }

    private static Capacity of(ClusterImage image, int node) {
        return image.node(node).map(NodeInfo::capacity).orElse(Capacity.UNKNOWN);
    }
}
