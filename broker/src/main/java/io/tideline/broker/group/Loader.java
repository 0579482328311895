package io.tideline.broker.group;

import io.tideline.log.replication.Leader;
import io.tideline.log.segment.ReadRange;
import io.tideline.log.segment.Records;
import io.tideline.log.state.Bounds;
import io.tideline.log.store.ReplicaLog;
import io.tideline.protocol.record.BatchRecord;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.wire.MalformedException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads one partition of the offsets topic for a new coordinator, a piece at a time. It must start only once the leader
 * knows the partition's end, or it would miss commits that an earlier coordinator acknowledged.
 */
final class Loader implements GroupRecords.Reader {
    private static final Logger LOG = LoggerFactory.getLogger(Loader.class);
    private static final int STEP_BYTES = 256 << 10;
    private static final long RETRY_MILLIS = 500;

    final Map<String, StoredGroup> groups = new LinkedHashMap<>();
    final Map<String, Map<TopicPartition, CommittedOffset>> offsets = new LinkedHashMap<>();

    private final Leader leader;
    private final GroupHost host;
    private final Consumer<Loader> onLoaded;
    private long offset;
    private long purgeFloor = -1;
    private long skipped;

    Loader(Leader leader, GroupHost host, Consumer<Loader> onLoaded) {
        this.leader = leader;
        this.host = host;
        this.onLoaded = onLoaded;
    }

    void step() {
        if (leader.hasEnded()) {
            return;
        }
        ReplicaLog log = leader.log();
        Bounds bounds = log.state().bounds();
        if (bounds.purgeFloor() != purgeFloor && offset < bounds.purgeFloor()) {
            // A tombstone may have gone for something that has been read.
            groups.clear();
            offsets.clear();
            offset = 0;
        }
        purgeFloor = bounds.purgeFloor();
        offset = Math.max(offset, bounds.startOffset());
        ReadRange range = new ReadRange(offset, log.state().highWatermark(), STEP_BYTES, true);
        if (offset >= range.endExclusive()) {
            finish();
        } else if (log.isInMemory(offset)) {
            take(log.readMemory(range));
            host.schedule(this::step, 0);
        } else {
            log.readDisk(
                    range,
                    records -> {
                        take(records);
                        step();
                    },
                    failure -> {
                        LOG.debug("Cannot load the groups in {}", log.name(), failure);
                        host.schedule(this::step, RETRY_MILLIS);
                    });
        }
    }

    @Override
    public void onOffset(String groupId, TopicPartition partition, @Nullable CommittedOffset committed) {
        offsets.computeIfAbsent(groupId, id -> new HashMap<>()).compute(partition, (key, earlier) -> committed);
        offsets.remove(groupId, Map.of());
    }

    @Override
    public void onGroup(String groupId, @Nullable StoredGroup group) {
        groups.compute(groupId, (id, earlier) -> group);
    }

    private void take(Records records) {
        try {
            RecordBatch.split(records.bytes()).forEach(batch -> batch.forEachRecord(this::read));
        } finally {
            records.bytes().release();
        }
        offset = records.endOffset();
    }

    private void read(BatchRecord record) {
        try {
            GroupRecords.read(record, this);
        } catch (MalformedException foreign) {
            skipped++;
        }
    }

    private void finish() {
        if (skipped > 0) {
            LOG.warn(
                    "Ignoring {} records in {} that no coordinator wrote",
                    skipped,
                    leader.log().name());
        }
        onLoaded.accept(this);
    }
}
