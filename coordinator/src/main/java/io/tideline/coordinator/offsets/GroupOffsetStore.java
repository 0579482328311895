package io.tideline.coordinator.offsets;

import io.tideline.coordinator.group.state.GroupContext;
import io.tideline.coordinator.group.state.GroupRecords;
import io.tideline.coordinator.memory.UsageHistory;
import io.tideline.coordinator.runtime.CoordinatorLog.Outcome;
import io.tideline.coordinator.runtime.CoordinatorRecord;
import io.tideline.coordinator.runtime.TransactionalWriter;
import io.tideline.protocol.PartitionId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One group's committed offsets. A change becomes visible only once it is durable, and in log order. */
public final class GroupOffsetStore {
    private static final int BYTES_PER_OFFSET = 240;

    final String groupId;
    final GroupContext context;
    private final NavigableMap<NamedPartition, OffsetCommit> committed = new TreeMap<>();

    /** For each partition, the number of changes that are appended and not yet committed. */
    private final Map<NamedPartition, Integer> uncommitted = new TreeMap<>();

    private final PendingOffsets pending = new PendingOffsets();

    /** This and the next are meaningless while no offset is committed. */
    private long firstCommitMillis;

    private long lastCommitMillis;

    public GroupOffsetStore(String groupId, GroupContext context) {
        this.groupId = groupId;
        this.context = context;
    }

    public void load(Map<NamedPartition, OffsetCommit> stored) {
        stored.forEach(this::set);
    }

    public void load(PendingOffsets stored) {
        stored.all().forEach(one -> hold(one.producerId(), one.position(), one.partition(), one.offset()));
    }

    /** Drops the committed offsets from memory, and leaves them in the log. */
    public void forget() {
        List.copyOf(committed.keySet()).forEach(partition -> set(partition, null));
    }

    public boolean isEmpty() {
        return committed.isEmpty() && uncommitted.isEmpty() && pending.isEmpty();
    }

    /** Whether any offset has an uncommitted change, or is in an open transaction. */
    public boolean areChanging() {
        return !uncommitted.isEmpty() || !pending.isEmpty();
    }

    public int count() {
        return committed.size();
    }

    public OptionalLong firstCommitMillis() {
        return committed.isEmpty() ? OptionalLong.empty() : OptionalLong.of(firstCommitMillis);
    }

    /** The group has come back after an absence. Its next commit stores that. */
    public void markReturned() {
        firstCommitMillis = UsageHistory.RETURNED_MILLIS;
    }

    public OptionalLong lastCommitMillis() {
        return committed.isEmpty() ? OptionalLong.empty() : OptionalLong.of(lastCommitMillis);
    }

    /** The partitions for which an open transaction has appended an offset. */
    Set<NamedPartition> unstable() {
        return pending.partitions();
    }

    /** Applies or drops a transaction's offsets, once its marker at {@code position} is committed. */
    public void endTransaction(long producerId, long position, boolean commits) {
        for (PendingOffsets.Pending one : release(pending.end(producerId, position))) {
            if (commits) {
                release(pending.supersede(one.partition(), one.position()));
                set(one.partition(), one.offset());
            }
        }
    }

    public Optional<OffsetCommit> get(NamedPartition partition) {
        return Optional.ofNullable(committed.get(partition)).filter(this::hasTopic);
    }

    /** Sorted, and without the partitions of deleted topics. */
    List<NamedPartition> partitions() {
        return committed.keySet().stream()
                .filter(partition -> get(partition).isPresent())
                .toList();
    }

    /** Includes the offsets of deleted topics. */
    public Map<PartitionId, Long> byTopicId() {
        Map<PartitionId, Long> offsets = new HashMap<>();
        committed.forEach((partition, offset) ->
                offsets.put(new PartitionId(offset.topicId(), partition.index()), offset.offset()));
        return offsets;
    }

    /** The matching partitions that have no change in flight, which a deletion would otherwise undo. */
    public List<NamedPartition> settled(Predicate<OffsetCommit> test) {
        return committed.keySet().stream()
                .filter(partition -> isSettled(partition, test))
                .toList();
    }

    public boolean isSettled(NamedPartition partition, Predicate<OffsetCommit> test) {
        OffsetCommit offset = committed.get(partition);
        return offset != null
                && !uncommitted.containsKey(partition)
                && !unstable().contains(partition)
                && test.test(offset);
    }

    public boolean hasTopic(OffsetCommit offset) {
        return context.host().image().topic(offset.topicId()).isPresent();
    }

    /** With a {@code writer}, the offsets take effect only when its transaction commits. */
    void commit(
            Map<NamedPartition, OffsetCommit> offsets, @Nullable TransactionalWriter writer, Consumer<Outcome> reply) {
        long moreBytes = offsets.entrySet().stream()
                .mapToLong(one -> bytesOf(one.getKey(), one.getValue())
                        - bytesOf(one.getKey(), writer == null ? committed.get(one.getKey()) : null))
                .sum();
        if (!context.memory().hasRoomForOffsets(moreBytes)) {
            reply.accept(Outcome.NOT_DONE);
            return;
        }
        List<CoordinatorRecord> changes = new ArrayList<>();
        offsets.forEach((partition, offset) -> changes.add(
                OffsetRecords.of(groupId, partition, offset, context.host().clusterVersion())));
        long position = context.log().position();
        if (writer == null || changes.isEmpty()) {
            // Charged from the append, or every commit would find room while the high watermark stalls.
            long heldBytes = Math.max(0, moreBytes);
            Runnable apply = () -> {
                context.memory().take(-heldBytes);
                offsets.forEach(this::set);
            };
            write(offsets.keySet(), changes, apply, reply);
            if (context.log().position() > position) {
                context.memory().take(heldBytes);
            }
        } else if (context.log().write(changes, writer, () -> {}, reply)) {
            offsets.forEach((partition, offset) -> hold(writer.producerId(), position, partition, offset));
        }
    }

    public void delete(Collection<NamedPartition> partitions, Consumer<Outcome> reply) {
        delete(partitions, List.of(), () -> {}, reply);
    }

    /** Deletes all offsets, including uncommitted ones, in one write with the group's tombstone. */
    public void deleteWithGroup(Runnable onCommitted, Consumer<Outcome> reply) {
        Set<NamedPartition> all = new TreeSet<>(committed.keySet());
        all.addAll(uncommitted.keySet());
        all.addAll(unstable());
        delete(all, List.of(GroupRecords.ofGroup(groupId, null, context.host().clusterVersion())), onCommitted, reply);
    }

    private void delete(
            Collection<NamedPartition> partitions,
            List<CoordinatorRecord> after,
            Runnable onCommitted,
            Consumer<Outcome> reply) {
        List<NamedPartition> known = partitions.stream()
                .filter(partition -> committed.containsKey(partition)
                        || uncommitted.containsKey(partition)
                        || unstable().contains(partition))
                .toList();
        write(
                known,
                Stream.concat(
                                known.stream()
                                        .map(partition -> OffsetRecords.of(
                                                groupId,
                                                partition,
                                                null,
                                                context.host().clusterVersion())),
                                after.stream())
                        .toList(),
                () -> {
                    known.forEach(partition -> set(partition, null));
                    onCommitted.run();
                },
                reply);
    }

    private void set(NamedPartition partition, @Nullable OffsetCommit offset) {
        if (offset != null) {
            firstCommitMillis =
                    Math.min(offset.firstCommitMillis(), firstCommitMillis().orElse(Long.MAX_VALUE));
            lastCommitMillis = Math.max(offset.timeMillis(), lastCommitMillis().orElse(Long.MIN_VALUE));
        }
        OffsetCommit earlier = offset == null ? committed.remove(partition) : committed.put(partition, offset);
        context.memory().take(bytesOf(partition, offset) - bytesOf(partition, earlier));
    }

    private void hold(long producerId, long position, NamedPartition partition, OffsetCommit offset) {
        pending.add(producerId, position, partition, offset);
        context.memory().take(bytesOf(partition, offset));
    }

    private List<PendingOffsets.Pending> release(List<PendingOffsets.Pending> gone) {
        gone.forEach(one -> context.memory().take(-bytesOf(one.partition(), one.offset())));
        return gone;
    }

    public static long bytesOf(NamedPartition partition, @Nullable OffsetCommit offset) {
        return offset == null
                ? 0
                : (long) BYTES_PER_OFFSET
                        + partition.topic().length()
                        + offset.metadata().length();
    }

    private void write(
            Collection<NamedPartition> partitions,
            List<CoordinatorRecord> changes,
            Runnable apply,
            Consumer<Outcome> reply) {
        long position = context.log().position();
        Runnable onCommitted = () -> {
            partitions.forEach(partition -> release(pending.supersede(partition, position)));
            partitions.forEach(partition ->
                    uncommitted.computeIfPresent(partition, (key, count) -> count == 1 ? null : count - 1));
            apply.run();
        };
        if (changes.isEmpty()) {
            reply.accept(Outcome.DONE);
        } else if (context.log().write(changes, onCommitted, reply)) {
            partitions.forEach(partition -> uncommitted.merge(partition, 1, Integer::sum));
        }
    }
}
