package io.tideline.coordinator.group;

import io.tideline.coordinator.group.assignment.TopicMatcher;
import io.tideline.coordinator.group.consumer.ConsumerMembers;
import io.tideline.coordinator.group.consumer.MemberRecords;
import io.tideline.coordinator.group.state.EvictionRecords;
import io.tideline.coordinator.group.state.StoredGroup;
import io.tideline.coordinator.memory.MemoryAccount;
import io.tideline.coordinator.offsets.GroupOffsetStore;
import io.tideline.coordinator.offsets.NamedPartition;
import io.tideline.coordinator.offsets.OffsetCommit;
import io.tideline.coordinator.offsets.PendingOffsets;
import io.tideline.coordinator.runtime.CoordinatorStateMachine;
import io.tideline.log.replication.Leader;
import io.tideline.protocol.record.BatchRecord;
import io.tideline.protocol.record.RecordBatch;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Replays one partition of the offsets topic, and collects its groups and offsets for a new coordinator. */
final class GroupLoader implements CoordinatorStateMachine.Loader, GroupRecordReader {
    private static final Logger LOG = LoggerFactory.getLogger(GroupLoader.class);

    /** The heap for a group's record without its members. It is part of {@link Group#BASE_BYTES}. */
    private static final int STORED_GROUP_BYTES = 512;

    final Map<String, StoredGroup> groups = new LinkedHashMap<>();
    final Set<String> consumerGroups = new LinkedHashSet<>();
    final Map<String, Map<String, MemberRecords.Stored>> members = new HashMap<>();
    final Map<String, Map<NamedPartition, OffsetCommit>> offsets = new LinkedHashMap<>();
    final Map<String, PendingOffsets> pending = new LinkedHashMap<>();
    final EvictedIds evicted;

    /** The groups whose records are being written again. One that is left at the end was cut short, and stays evicted. */
    private final Set<String> reloading = new HashSet<>();

    private final Leader leader;
    private final MemoryAccount account;
    private final Consumer<GroupLoader> onLoaded;
    private long skipped;

    /** The offset of the record being read. Its producer, below, is negative unless it is in an open transaction. */
    private long position;

    private long openProducer;

    GroupLoader(Leader leader, MemoryAccount account, EvictedIds evicted, Consumer<GroupLoader> onLoaded) {
        this.evicted = evicted;
        this.leader = leader;
        this.account = account;
        this.onLoaded = onLoaded;
    }

    @Override
    public long bytesToFinish() {
        long count = Stream.of(groups, offsets, pending)
                .flatMap(byGroup -> byGroup.keySet().stream())
                .distinct()
                .count();
        long regexBytes = members.values().stream()
                .flatMap(ofGroup -> ofGroup.values().stream()
                        .map(member -> member.profile().subscription())
                        .distinct())
                .mapToLong(subscription -> TopicMatcher.sizeBytes(subscription.regex()))
                .sum();
        return count * Group.BASE_BYTES - (long) groups.size() * STORED_GROUP_BYTES + regexBytes;
    }

    @Override
    public void restart() {
        groups.clear();
        consumerGroups.clear();
        members.clear();
        offsets.clear();
        pending.clear();
        reloading.clear();
    }

    /** No marker is appended until loading ends, so a transaction that is open now stays open. */
    @Override
    public void read(RecordBatch batch) {
        boolean isOpen = batch.isTransactional()
                && leader.log()
                        .state()
                        .openTransaction(batch.producerId())
                        .filter(open -> open.firstOffset() < batch.endOffset())
                        .isPresent();
        openProducer = isOpen ? batch.producerId() : RecordBatch.NO_PRODUCER_ID;
        batch.forEachRecord(this::readUnlessForeign);
    }

    @Override
    public void onOffset(String groupId, NamedPartition partition, @Nullable OffsetCommit committed) {
        if (openProducer >= 0 && committed != null) {
            pending.computeIfAbsent(groupId, id -> new PendingOffsets())
                    .add(openProducer, position, partition, committed);
            account.take(GroupOffsetStore.bytesOf(partition, committed));
            return;
        }
        Optional.ofNullable(pending.get(groupId))
                .ifPresent(waiting -> waiting.supersede(partition, position)
                        .forEach(gone -> account.take(-GroupOffsetStore.bytesOf(partition, gone.offset()))));
        offsets.computeIfAbsent(groupId, id -> new HashMap<>()).compute(partition, (key, earlier) -> {
            account.take(GroupOffsetStore.bytesOf(partition, committed) - GroupOffsetStore.bytesOf(partition, earlier));
            return committed;
        });
        offsets.remove(groupId, Map.of());
    }

    @Override
    public void onGroup(String groupId, @Nullable StoredGroup group, boolean speaksConsumerProtocol) {
        account.take(bytesOf(group) - bytesOf(groups.get(groupId)));
        groups.compute(groupId, (id, earlier) -> group);
        if (speaksConsumerProtocol) {
            consumerGroups.add(groupId);
        } else {
            consumerGroups.remove(groupId);
        }
    }

    @Override
    public void onMember(String groupId, String memberId, MemberRecords.@Nullable Stored member) {
        members.computeIfAbsent(groupId, id -> new LinkedHashMap<>()).compute(memberId, (id, earlier) -> {
            account.take(bytesOf(member) - bytesOf(earlier));
            return member;
        });
        members.remove(groupId, Map.of());
    }

    @Override
    public void onEviction(String groupId, EvictionRecords.@Nullable Stored eviction) {
        reloading.remove(groupId);
        if (eviction != null) {
            drop(groupId);
            evicted.add(groupId, eviction.evictedMillis());
            if (eviction.isReloading()) {
                reloading.add(groupId);
            }
        }
    }

    @Override
    public void finish() {
        reloading.forEach(this::drop);
        if (skipped > 0) {
            LOG.warn(
                    "Ignoring {} records in {} that no coordinator wrote",
                    skipped,
                    leader.log().name());
        }
        pending.values().removeIf(PendingOffsets::isEmpty);
        // The groups that are built from these records charge for the memory again.
        account.take(-account.bytes());
        onLoaded.accept(this);
    }

    private void drop(String groupId) {
        onGroup(groupId, null, false);
        List.copyOf(members.getOrDefault(groupId, Map.of()).keySet()).forEach(id -> onMember(groupId, id, null));
        Optional.ofNullable(offsets.remove(groupId))
                .ifPresent(gone ->
                        gone.forEach((named, offset) -> account.take(-GroupOffsetStore.bytesOf(named, offset))));
    }

    private static long bytesOf(@Nullable StoredGroup group) {
        return group == null
                ? 0
                : STORED_GROUP_BYTES
                        + (long) StoredGroup.BYTES_PER_LAST_TOPIC
                                * group.lastTopics().size()
                        + group.members().stream()
                                .mapToLong(member -> member.profile().sizeBytes()
                                        + member.assignment().remaining())
                                .sum();
    }

    private static long bytesOf(MemberRecords.@Nullable Stored member) {
        return member == null
                ? 0
                : member.profile().sizeBytes()
                        + ConsumerMembers.BYTES_PER_PARTITION
                                * member.assignment().all().count();
    }

    private void readUnlessForeign(BatchRecord record) {
        position = record.offset();
        if (!readRecord(record)) {
            skipped++;
        }
    }
}
