package io.tideline.broker.query;

import io.tideline.broker.partition.PartitionServices;
import io.tideline.log.replication.Leader;
import io.tideline.log.segment.ReadRange;
import io.tideline.log.segment.Records;
import io.tideline.log.state.LogView;
import io.tideline.log.store.ReplicaLog;
import io.tideline.metadata.records.Ids;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.record.RecordBatch;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Answers one {@link OffsetsRequest}, on the shard's loop. Each timestamp takes a read, so it finds as many as it can
 * within a short time limit.
 */
final class OffsetLookup {
    private static final long MOST_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    /** Room for the transaction markers that may come before the first record. */
    private static final int READ_BYTES = 4 << 10;

    private static final long NO_RECORD = -1;

    private record Reading(ReplicaLog log, long offset, PartitionOffsets.Builder extent) {}

    private final PartitionServices partitions;
    private final OffsetsRequest lookup;
    private final OffsetsResponse.Builder extents = OffsetsResponse.newBuilder();
    private final Deque<Reading> readings = new ArrayDeque<>();
    private final Map<ReplicaLog, Long> sizes = new HashMap<>();
    private final CompletableFuture<OffsetsResponse> done = new CompletableFuture<>();
    private final long startedNanos = System.nanoTime();

    OffsetLookup(PartitionServices partitions, OffsetsRequest lookup) {
        this.partitions = partitions;
        this.lookup = lookup;
    }

    CompletableFuture<OffsetsResponse> run() {
        partitions.loop().execute(() -> {
            lookup.getSpotsList().forEach(spot -> measure(spot, extents.addExtentsBuilder()));
            readNext();
        });
        return done;
    }

    private void measure(OffsetsRequest.Spot spot, PartitionOffsets.Builder extent) {
        Leader leader =
                partitions.replicas().leader(new PartitionId(Ids.decode(spot.getTopicId()), spot.getPartition()));
        if (leader != null && leader.knowsEnd()) {
            LogView log = leader.log().state();
            extent.setKnown(true)
                    .setStartOffset(log.startOffset())
                    .setHighWatermark(log.highWatermark())
                    .setStableOffset(log.stableOffset())
                    .setSizeBytes(sizes.computeIfAbsent(leader.log(), ReplicaLog::sizeBytes));
            if (spot.hasOffset() && Math.max(spot.getOffset(), log.startOffset()) < log.highWatermark()) {
                readings.add(new Reading(leader.log(), spot.getOffset(), extent));
            }
        }
    }

    /** Reads one partition at a time, each in its own task of the loop. */
    private void readNext() {
        Reading next = readings.poll();
        if (next == null || System.nanoTime() - startedNanos > MOST_NANOS) {
            done.complete(extents.build());
            return;
        }
        ReplicaLog log = next.log();
        ReadRange range = new ReadRange(
                Math.max(next.offset(), log.state().startOffset()), log.state().highWatermark(), READ_BYTES, true);
        Leader leader = partitions.replicas().leader(log.name().partition());
        if (leader == null || leader.log() != log || range.offset() >= range.endExclusive()) {
            partitions.loop().execute(this::readNext);
        } else if (log.isInMemory(range.offset())) {
            onRead(next, log.readMemory(range));
        } else {
            log.readDisk(range, records -> onRead(next, records), unreadable -> readNext());
        }
    }

    private void onRead(Reading reading, Records records) {
        OptionalLong time = RecordBatch.split(records.bytes()).stream()
                .filter(batch -> !batch.isControl() && batch.recordCount() > 0)
                .mapToLong(RecordBatch::maxTimestamp)
                .findFirst();
        records.bytes().release();
        if (time.isPresent()) {
            // A batch with no timestamp has an unknown age, not an age of zero.
            time.stream().filter(millis -> millis >= 0).forEach(reading.extent()::setTimestamp);
        } else if (records.endOffset() >= reading.extent().getHighWatermark()) {
            reading.extent().setTimestamp(NO_RECORD);
        } else {
            readings.addFirst(new Reading(reading.log(), records.endOffset(), reading.extent()));
        }
        partitions.loop().execute(this::readNext);
    }
}
