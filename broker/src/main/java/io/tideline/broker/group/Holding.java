package io.tideline.broker.group;

import io.tideline.protocol.PartitionId;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The partitions that a member of the consumer protocol may be reading, and that nobody else can be given.
 *
 * @param previousEpoch the last that the member had shown when it was moved on, in case it misses the answer
 * @param keptSinceEpoch it has given up nothing that it had in this epoch or a later one
 * @param revoking what it has been told to give up, and has not yet said that it has
 * @param isAway whether it is a static member that has stopped, and whose partitions wait for its next process
 */
record Holding(
        int epoch,
        int previousEpoch,
        int keptSinceEpoch,
        Set<PartitionId> assigned,
        Set<PartitionId> revoking,
        boolean isAway) {
    /** Of a process that has just joined, and reads nothing yet. */
    static Holding joining(int epoch, Set<PartitionId> assigned) {
        return new Holding(epoch, epoch, epoch, assigned, Set.of(), false);
    }

    /** In the order of ids and indexes. */
    static <T> List<T> byTopic(Set<PartitionId> partitions, BiFunction<UUID, List<Integer>, T> entry) {
        Map<UUID, List<Integer>> indexes = partitions.stream()
                .collect(Collectors.groupingBy(
                        PartitionId::topicId,
                        TreeMap::new,
                        Collectors.mapping(PartitionId::index, Collectors.toList())));
        return indexes.entrySet().stream()
                .map(topic -> entry.apply(
                        topic.getKey(), topic.getValue().stream().sorted().toList()))
                .toList();
    }

    Stream<PartitionId> all() {
        return Stream.concat(assigned.stream(), revoking.stream());
    }

    boolean has(PartitionId partition) {
        return assigned.contains(partition) || revoking.contains(partition);
    }

    /** What it was giving up is free at once. */
    Holding away() {
        return new Holding(epoch, previousEpoch, keptSinceEpoch, assigned, Set.of(), true);
    }

    /** Begins to give up what is not in the target. The epoch stays, so that the member can still commit for those. */
    Holding shedding(Set<PartitionId> target) {
        if (target.containsAll(assigned)) {
            return this;
        }
        Set<PartitionId> kept = new HashSet<>();
        Set<PartitionId> shed = new HashSet<>(revoking);
        assigned.forEach(partition -> (target.contains(partition) ? kept : shed).add(partition));
        return new Holding(epoch, previousEpoch, keptSinceEpoch, kept, shed, false);
    }

    /** Lets go of what it was revoking, and moves to the target's epoch with as much of the target as is free. */
    Holding advancing(int targetEpoch, int shownEpoch, Set<PartitionId> target, Predicate<PartitionId> isFree) {
        int next = Math.max(epoch, targetEpoch);
        return new Holding(
                next,
                next == epoch ? previousEpoch : shownEpoch,
                revoking.isEmpty() ? keptSinceEpoch : next,
                target.stream().filter(isFree.or(this::has)).collect(Collectors.toSet()),
                Set.of(),
                false);
    }
}
