package io.tideline.broker.group;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * One group's offsets in transactions that have not ended. Of two commits for a partition, the one that lies later in
 * the log wins, whichever transaction ends first, since that is the one that compaction keeps.
 */
final class PendingOffsets {
    /** {@code position} is in the offsets topic. */
    record Pending(long producerId, long position, TopicPartition partition, CommittedOffset offset) {}

    private final Map<TopicPartition, List<Pending>> byPartition = new TreeMap<>();

    void add(long producerId, long position, TopicPartition partition, CommittedOffset offset) {
        byPartition
                .computeIfAbsent(partition, any -> new ArrayList<>())
                .add(new Pending(producerId, position, partition, offset));
    }

    boolean isEmpty() {
        return byPartition.isEmpty();
    }

    Set<TopicPartition> partitions() {
        return byPartition.keySet();
    }

    List<Pending> all() {
        return byPartition.values().stream().flatMap(List::stream).toList();
    }

    /** Drops, and returns, those that a record at {@code position} comes after. */
    List<Pending> supersede(TopicPartition partition, long position) {
        return byPartition.containsKey(partition)
                ? remove(partition, pending -> pending.position() < position)
                : List.of();
    }

    /** Drops, and returns in order, those of the transaction whose marker is at {@code position}. */
    List<Pending> end(long producerId, long position) {
        return List.copyOf(byPartition.keySet()).stream()
                .flatMap(partition ->
                        remove(
                                partition,
                                pending -> pending.producerId() == producerId && pending.position() < position)
                                .stream())
                .toList();
    }

    private List<Pending> remove(TopicPartition partition, Predicate<Pending> test) {
        List<Pending> waiting = Objects.requireNonNull(byPartition.get(partition));
        List<Pending> removed = waiting.stream().filter(test).toList();
        waiting.removeIf(test);
        byPartition.remove(partition, List.of());
        return removed;
    }
}
