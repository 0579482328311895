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
    private static final long MAX_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    /** Room for the transaction markers that may come before the first record. */
    private static final int READ_BYTES = 4 << 10;

    private record Reading(ReplicaLog log, long offset, PartitionOffsets.Builder offsets) {}

    private final PartitionServices partitions;
    private final OffsetsRequest request;
    private final OffsetsResponse.Builder response = OffsetsResponse.newBuilder();
    private final Deque<Reading> readings = new ArrayDeque<>();
    private final Map<ReplicaLog, Long> sizes = new HashMap<>();
    private final CompletableFuture<OffsetsResponse> done = new CompletableFuture<>();
    private final long startedNanos = System.nanoTime();

    OffsetLookup(PartitionServices partitions, OffsetsRequest request) {
        this.partitions = partitions;
        this.request = request;
    }

    CompletableFuture<OffsetsResponse> run() {
        partitions.loop().execute(() -> {
            request.getSpotsList().forEach(entry -> measure(entry, response.addExtentsBuilder()));
            readNext();
        });
        return done;
    }

    private void measure(OffsetsRequest.Spot entry, PartitionOffsets.Builder offsets) {
        Leader leader =
                partitions.replicas().leader(new PartitionId(Ids.decode(entry.getTopicId()), entry.getPartition()));
        if (leader != null && leader.knowsEnd()) {
            LogView log = leader.log().state();
            offsets.setKnown(true)
                    .setStartOffset(log.startOffset())
                    .setHighWatermark(log.highWatermark())
                    .setStableOffset(log.lastStableOffset())
                    .setSizeBytes(sizes.computeIfAbsent(leader.log(), ReplicaLog::sizeBytes));
            if (entry.hasOffset() && Math.max(entry.getOffset(), log.startOffset()) < log.highWatermark()) {
                readings.add(new Reading(leader.log(), entry.getOffset(), offsets));
            }
        }
    }

    /** Reads one partition at a time, each in its own task of the loop. */
    private void readNext() {
        Reading next = readings.poll();
        if (next == null || System.nanoTime() - startedNanos > MAX_NANOS) {
            done.complete(response.build());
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
            reading.offsets().setTimestamp(time.getAsLong() >= 0 ? time.getAsLong() : PeerQueries.UNTIMED_BATCH);
        } else if (records.endOffset() >= reading.offsets().getHighWatermark()) {
            reading.offsets().setTimestamp(PeerQueries.ONLY_MARKERS);
        } else {
            readings.addFirst(new Reading(reading.log(), records.endOffset(), reading.offsets()));
        }
        partitions.loop().execute(this::readNext);
    }
}
