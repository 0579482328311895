package io.tideline.coordinator.group;

import io.tideline.coordinator.group.consumer.MemberRecords;
import io.tideline.coordinator.group.state.EvictionRecords;
import io.tideline.coordinator.group.state.GroupConfig;
import io.tideline.coordinator.group.state.GroupRecords;
import io.tideline.coordinator.group.state.StoredGroup;
import io.tideline.coordinator.offsets.NamedPartition;
import io.tideline.coordinator.offsets.OffsetCommit;
import io.tideline.coordinator.offsets.OffsetRecords;
import io.tideline.coordinator.runtime.CoordinatorContext;
import io.tideline.coordinator.runtime.CoordinatorPartition;
import io.tideline.coordinator.runtime.CoordinatorRecord;
import io.tideline.log.replication.LogReplay;
import io.tideline.protocol.record.RecordBatch;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Deletes the groups of a partition that have been evicted for the whole retention. A pass replays the partition to find
 * them, and again to write a tombstone for each of their records. No group may be reloaded meanwhile.
 */
final class EvictedGroupExpiry {
    private static final int BYTES_PER_ID = 80;

    private final CoordinatorPartition partition;
    private final CoordinatorContext host;
    private final GroupTable table;
    private final long retentionMillis;
    private final Set<String> due = new LinkedHashSet<>();

    /** Every eviction below this offset has ended, though its record may not be compacted away yet. */
    private long endedBelow;

    EvictedGroupExpiry(CoordinatorPartition partition, CoordinatorContext host, GroupTable table, GroupConfig config) {
        this.partition = partition;
        this.host = host;
        this.table = table;
        this.retentionMillis = config.offsetsRetention().toMillis();
    }

    boolean isDue(long evictedMillis) {
        return host.millisSince(evictedMillis) >= retentionMillis;
    }

    /**
     * @param budgetBytes bounds the ids that are held. The groups beyond it are left to the next pass.
     * @param all is given every eviction in the log, and is complete when {@code onFound} runs
     * @param onFinished is told whether another pass would delete more
     */
    void run(long budgetBytes, EvictedIds all, Runnable onFound, Consumer<Boolean> onFinished) {
        due.clear();
        partition.replay(new Search(budgetBytes, all, search -> {
            onFound.run();
            Runnable onDeleted = () -> {
                endedBelow = search.takenBelow;
                onFinished.accept(search.isOverBudget);
            };
            // The log shows a reload only once it has committed.
            due.removeIf(id -> table.find(id) != null);
            if (due.isEmpty()) {
                onDeleted.run();
            } else {
                partition.replay(new Deletion(onDeleted, () -> onFinished.accept(false)));
            }
        }));
    }

    /** Takes evictions in log order, up to the first that is not due or does not fit. */
    private final class Search implements LogReplay.Reader, GroupRecordReader {
        private final long budgetBytes;
        private final EvictedIds all;
        private final Consumer<Search> onFinished;
        private long position;
        private long bytes;
        private long takenBelow = endedBelow;
        private boolean isTaking = true;
        private boolean isOverBudget;

        Search(long budgetBytes, EvictedIds all, Consumer<Search> onFinished) {
            this.budgetBytes = budgetBytes;
            this.all = all;
            this.onFinished = onFinished;
        }

        @Override
        public void restart() {
            due.clear();
            bytes = 0;
            takenBelow = endedBelow;
            isTaking = true;
            isOverBudget = false;
        }

        @Override
        public void read(RecordBatch batch) {
            batch.forEachRecord(record -> {
                position = record.offset();
                if (position >= endedBelow) {
                    readRecord(record);
                }
            });
        }

        @Override
        public void onEviction(String groupId, EvictionRecords.@Nullable Stored eviction) {
            long idBytes = BYTES_PER_ID + 2L * groupId.length();
            if (due.remove(groupId)) {
                bytes -= idBytes;
            }
            if (eviction == null) {
                return;
            }
            all.add(groupId, eviction.evictedMillis());
            isOverBudget |= isTaking && bytes >= budgetBytes;
            isTaking &= !isOverBudget && isDue(eviction.evictedMillis());
            if (isTaking) {
                due.add(groupId);
                bytes += idBytes;
                takenBelow = position + 1;
            }
        }

        @Override
        public void finish() {
            onFinished.accept(this);
        }
    }

    private final class Deletion implements LogReplay.Reader, GroupRecordReader {
        private final List<CoordinatorRecord> tombstones = new ArrayList<>();
        private final Runnable onDeleted;
        private final Runnable onRefused;
        private boolean hasFailed;

        Deletion(Runnable onDeleted, Runnable onRefused) {
            this.onDeleted = onDeleted;
            this.onRefused = onRefused;
        }

        /** A second tombstone does no harm. */
        @Override
        public void restart() {}

        @Override
        public void read(RecordBatch batch) {
            batch.forEachRecord(this::readRecord);
            write(List.copyOf(tombstones));
            tombstones.clear();
        }

        @Override
        public boolean wants(String groupId) {
            return due.contains(groupId);
        }

        @Override
        public void onOffset(String groupId, NamedPartition named, @Nullable OffsetCommit offset) {
            if (offset != null) {
                tombstones.add(OffsetRecords.of(groupId, named, null, host.clusterVersion()));
            }
        }

        @Override
        public void onGroup(String groupId, @Nullable StoredGroup group, boolean speaksConsumerProtocol) {
            if (group != null) {
                tombstones.add(GroupRecords.ofGroup(groupId, null, host.clusterVersion()));
            }
        }

        @Override
        public void onMember(String groupId, String memberId, MemberRecords.@Nullable Stored member) {
            if (member != null) {
                tombstones.add(MemberRecords.deletion(groupId, memberId));
            }
        }

        /** The eviction ends last, since a loader would otherwise hold whatever is left of the group. */
        @Override
        public void finish() {
            write(due.stream()
                    .map(id -> EvictionRecords.of(id, null, host.clusterVersion()))
                    .toList());
            partition.log().whenCommitted(partition.log().position(), hasFailed ? onRefused : onDeleted);
        }

        private void write(List<CoordinatorRecord> records) {
            if (!hasFailed && !records.isEmpty()) {
                hasFailed = !partition.log().write(records, () -> {}, outcome -> {});
            }
        }
    }
}
