package io.tideline.coordinator.group.consumer;

import io.tideline.protocol.PartitionId;
import java.util.HashMap;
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
 * The partitions that a member of the consumer protocol may be reading, and that no other member can be given.
 *
 * @param previousEpoch the epoch that the member last sent before this one was assigned, in case it misses the response
 * @param assigned each partition, with the epoch in which the member was given it
 * @param revoking likewise, the partitions whose revocation the member has yet to acknowledge
 * @param isAway whether it is a static member that has left temporarily, and whose partitions wait for its next process
 */
public record MemberAssignment(
        int epoch,
        int previousEpoch,
        Map<PartitionId, Integer> assigned,
        Map<PartitionId, Integer> revoking,
        boolean isAway) {
    static MemberAssignment nothing(int epoch) {
        return new MemberAssignment(epoch, epoch, Map.of(), Map.of(), false);
    }

    /** Groups partitions by topic, sorted by topic id and index. */
    public static <T> List<T> byTopic(Set<PartitionId> partitions, BiFunction<UUID, List<Integer>, T> entry) {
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

    public Stream<PartitionId> all() {
        return Stream.concat(assigned.keySet().stream(), revoking.keySet().stream());
    }

    boolean has(PartitionId partition) {
        return assigned.containsKey(partition) || revoking.containsKey(partition);
    }

    /** Whether the member has owned the partition without a break since that epoch. */
    boolean hasKept(PartitionId partition, int sinceEpoch) {
        return givenIn(partition, Integer.MAX_VALUE) <= sinceEpoch;
    }

    /** After a static member's temporary leave. The partitions that it was revoking are free at once. */
    MemberAssignment away() {
        return new MemberAssignment(epoch, previousEpoch, assigned, Map.of(), true);
    }

    /** After the member rejoins. It reads nothing by now, but keeps its partitions. */
    MemberAssignment back() {
        return new MemberAssignment(epoch, epoch, assigned, revoking, false);
    }

    /** Starts to revoke the partitions that are not in the target. The epoch stays until that is done. */
    MemberAssignment revokingOutside(Set<PartitionId> target) {
        if (target.containsAll(assigned.keySet())) {
            return this;
        }
        Map<PartitionId, Integer> kept = new HashMap<>();
        Map<PartitionId, Integer> shed = new HashMap<>(revoking);
        assigned.forEach((partition, since) -> (target.contains(partition) ? kept : shed).put(partition, since));
        return new MemberAssignment(epoch, previousEpoch, kept, shed, false);
    }

    /**
     * Completes the revocation, and moves to the target's epoch with those of the target's partitions that are free.
     */
    MemberAssignment advancing(int targetEpoch, int sentEpoch, Set<PartitionId> target, Predicate<PartitionId> isFree) {
        int next = Math.max(epoch, targetEpoch);
        return new MemberAssignment(
                next,
                next == epoch ? previousEpoch : sentEpoch,
                target.stream()
                        .filter(isFree.or(this::has))
                        .collect(Collectors.toMap(partition -> partition, partition -> givenIn(partition, next))),
                Map.of(),
                false);
    }

    private int givenIn(PartitionId partition, int otherwise) {
        return assigned.getOrDefault(partition, revoking.getOrDefault(partition, otherwise));
    }
}
