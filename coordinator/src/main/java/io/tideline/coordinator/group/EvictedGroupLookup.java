package io.tideline.coordinator.group;

import io.tideline.coordinator.group.state.EvictionRecords;
import io.tideline.coordinator.group.state.StoredGroup;
import io.tideline.coordinator.memory.MemoryReserve;
import io.tideline.coordinator.memory.UsageHistory;
import io.tideline.coordinator.offsets.GroupOffsetStore;
import io.tideline.coordinator.offsets.NamedPartition;
import io.tideline.coordinator.offsets.OffsetCommit;
import io.tideline.log.replication.LogReplay;
import io.tideline.protocol.record.RecordBatch;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One replay of a partition, which collects the records of some groups that may have been evicted. Those have no members. */
final class EvictedGroupLookup implements LogReplay.Reader, GroupRecordReader {
    /** What the log holds of one group. */
    static final class Found {
        final Map<NamedPartition, OffsetCommit> offsets = new LinkedHashMap<>();

        @Nullable
        StoredGroup metadata;

        boolean speaksConsumerProtocol;

        /** Null if the group is not evicted. */
        EvictionRecords.@Nullable Stored eviction;

        long offsetBytes;

        /** A throwaway group ranks with new ones, so that a monitor that walks through old groups does not keep those out. */
        MemoryReserve reserve() {
            boolean isShortLived = offsets.values().stream()
                    .allMatch(offset -> UsageHistory.of(offset.firstCommitMillis(), offset.timeMillis())
                            == UsageHistory.SHORT_LIVED);
            return isShortLived ? MemoryReserve.FOR_MEMBERS : MemoryReserve.NONE;
        }
    }

    private final Map<String, Found> groups = new LinkedHashMap<>();
    private final long budgetBytes;
    private final Consumer<Map<String, Found>> onFinished;
    private long bytes;

    /**
     * {@code onFinished} gets the groups for which the answer is complete. To keep to the budget, the last ones are left
     * out. The first may exceed it alone.
     */
    EvictedGroupLookup(Collection<String> groupIds, long budgetBytes, Consumer<Map<String, Found>> onFinished) {
        groupIds.forEach(id -> groups.put(id, new Found()));
        this.budgetBytes = budgetBytes;
        this.onFinished = onFinished;
    }

    @Override
    public void restart() {
        groups.replaceAll((id, earlier) -> new Found());
        bytes = 0;
    }

    @Override
    public void read(RecordBatch batch) {
        batch.forEachRecord(this::readRecord);
    }

    @Override
    public boolean wants(String groupId) {
        return groups.containsKey(groupId);
    }

    @Override
    public void onOffset(String groupId, NamedPartition partition, @Nullable OffsetCommit offset) {
        Found found = found(groupId);
        OffsetCommit earlier = offset == null ? found.offsets.remove(partition) : found.offsets.put(partition, offset);
        long moreBytes = GroupOffsetStore.bytesOf(partition, offset) - GroupOffsetStore.bytesOf(partition, earlier);
        found.offsetBytes += moreBytes;
        bytes += moreBytes;
        if (bytes > budgetBytes && bytes > found.offsetBytes) {
            leaveOutLastGroups();
        }
    }

    @Override
    public void onGroup(String groupId, @Nullable StoredGroup group, boolean speaksConsumerProtocol) {
        found(groupId).metadata = group;
        found(groupId).speaksConsumerProtocol = speaksConsumerProtocol;
    }

    @Override
    public void onEviction(String groupId, EvictionRecords.@Nullable Stored eviction) {
        found(groupId).eviction = eviction;
    }

    @Override
    public void finish() {
        onFinished.accept(groups);
    }

    private void leaveOutLastGroups() {
        List<String> holding =
                groups.keySet().stream().filter(id -> found(id).offsetBytes > 0).toList();
        for (int last = holding.size() - 1; last > 0 && bytes > budgetBytes; last--) {
            bytes -= found(holding.get(last)).offsetBytes;
            groups.remove(holding.get(last));
        }
    }

    private Found found(String groupId) {
        return Objects.requireNonNull(groups.get(groupId));
    }
}
