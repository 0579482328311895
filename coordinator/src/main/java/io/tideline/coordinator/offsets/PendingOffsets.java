package io.tideline.coordinator.offsets;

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
public final class PendingOffsets {
    /** {@code position} is the offset of the commit's own record in the offsets topic. */
    public record Pending(long producerId, long position, NamedPartition partition, OffsetCommit offset) {}

    private final Map<NamedPartition, List<Pending>> byPartition = new TreeMap<>();

    public void add(long producerId, long position, NamedPartition partition, OffsetCommit offset) {
        byPartition
                .computeIfAbsent(partition, any -> new ArrayList<>())
                .add(new Pending(producerId, position, partition, offset));
    }

    public boolean isEmpty() {
        return byPartition.isEmpty();
    }

    Set<NamedPartition> partitions() {
        return byPartition.keySet();
    }

    public List<Pending> all() {
        return byPartition.values().stream().flatMap(List::stream).toList();
    }

    /** Removes and returns the partition's pending offsets that precede the record at {@code position}. */
    public List<Pending> supersede(NamedPartition partition, long position) {
        return byPartition.containsKey(partition)
                ? remove(partition, pending -> pending.position() < position)
                : List.of();
    }

    /** Removes and returns, in order, the offsets of the transaction whose marker is at {@code position}. */
    List<Pending> end(long producerId, long position) {
        return List.copyOf(byPartition.keySet()).stream()
                .flatMap(partition ->
                        remove(
                                partition,
                                pending -> pending.producerId() == producerId && pending.position() < position)
                                .stream())
                .toList();
    }

    private List<Pending> remove(NamedPartition partition, Predicate<Pending> test) {
        List<Pending> waiting = Objects.requireNonNull(byPartition.get(partition));
        List<Pending> removed = waiting.stream().filter(test).toList();
        waiting.removeIf(test);
        byPartition.remove(partition, List.of());
        return removed;
    }
}
