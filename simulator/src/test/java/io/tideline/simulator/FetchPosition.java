package io.tideline.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.metadata.image.Topic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.FetchRequest.FetchPartition;
import io.tideline.protocol.message.FetchResponse.AbortedTransaction;
import io.tideline.protocol.message.FetchResponse.PartitionData;
import io.tideline.protocol.message.ListOffsetsRequest.ListOffsetsPartition;
import io.tideline.protocol.record.BatchRecord;
import io.tideline.protocol.record.Marker;
import io.tideline.protocol.record.RecordBatch;
import java.util.ArrayDeque;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A consumer's place in one partition, and what it makes of that partition's share of a Fetch response. It has read only
 * committed records, so no node may tell it that its position is wrong unless the partition has lost some.
 */
final class FetchPosition {
    static final long EARLIEST = -2;

    private static final int NO_EPOCH = -1;
    private static final Set<ErrorCode> RETRIABLE = EnumSet.of(
            ErrorCode.NOT_LEADER_OR_FOLLOWER,
            ErrorCode.FENCED_LEADER_EPOCH,
            ErrorCode.UNKNOWN_LEADER_EPOCH,
            ErrorCode.UNKNOWN_TOPIC_ID,
            ErrorCode.KAFKA_STORAGE_ERROR);

    final PartitionId id;
    /** Where it fetches from. Null once it has cause to look for another node. */
    NodeProcess node;

    private final World world;
    private final String topic;
    private final Consumer<BatchRecord> onRecord;
    private final Runnable onSeek;
    /** As Kafka's consumer does, and older ones do not (KIP-320). */
    private final boolean sendsEpochs;

    private final int maxBytes;
    private long offset;
    private int lastFetchedEpoch = NO_EPOCH;
    /** The latest that it has heard of. */
    private int leaderEpoch = NO_EPOCH;

    FetchPosition(World world, Topic topic, int index, Consumer<BatchRecord> onRecord, Runnable onSeek) {
        this.world = world;
        this.id = new PartitionId(topic.id(), index);
        this.topic = topic.name();
        this.onRecord = onRecord;
        this.onSeek = onSeek;
        this.sendsEpochs = world.chance(70);
        this.maxBytes = world.anyOf(List.of(5_000, 20_000, 1 << 20));
    }

    long offset() {
        return offset;
    }

    /** To the start, or to anywhere that it has been, which may be inside a batch or a transaction. */
    void rewind() {
        seek(world.chance(50) ? 0 : world.random.nextLong(offset + 1));
    }

    void turnTo(NodeProcess process) {
        node = process;
        process.image().partition(id).ifPresent(known -> leaderEpoch = Math.max(leaderEpoch, known.leaderEpoch()));
    }

    FetchPartition toRequest() {
        return FetchPartition.builder()
                .partition(id.index())
                .fetchOffset(offset)
                .currentLeaderEpoch(sendsEpochs ? leaderEpoch : NO_EPOCH)
                .lastFetchedEpoch(sendsEpochs ? lastFetchedEpoch : NO_EPOCH)
                .partitionMaxBytes(maxBytes)
                .build();
    }

    /** For the response to what {@link #toRequest} would still return. */
    void onResponse(NodeProcess from, PartitionData data) {
        ErrorCode error = ErrorCode.of(data.errorCode());
        boolean mayHaveLostRecords = world.invariants.mayHaveLostRecords(id);
        if (error == ErrorCode.OFFSET_OUT_OF_RANGE) {
            if (!mayHaveLostRecords && offset >= world.invariants.startOffset(id)) {
                throw new AssertionError(
                        "Node %s calls offset %s of %s out of range".formatted(from.host.id, offset, id));
            }
            resetToEarliest(from);
        } else if (error != ErrorCode.NONE) {
            assertThat(error).as("the error of a Fetch from %s", id).isIn(RETRIABLE);
            node = null;
        } else if (data.divergingEpoch().endOffset() >= 0) {
            if (!mayHaveLostRecords) {
                throw new AssertionError("Node %s says that %s diverges at %s for a consumer at offset %s in epoch %s"
                        .formatted(from.host.id, id, data.divergingEpoch(), offset, lastFetchedEpoch));
            }
            seek(data.divergingEpoch().endOffset());
        } else {
            read(data);
        }
    }

    private void resetToEarliest(NodeProcess from) {
        long outOfRange = offset;
        from.handlers.listOffsets(topic, new ListOffsetsPartition(id.index(), NO_EPOCH, EARLIEST), false, earliest -> {
            if (earliest.errorCode() == ErrorCode.NONE.code() && offset == outOfRange) {
                if (earliest.offset() < offset) {
                    onSeek.run();
                }
                // A step forward is no seek, so that the history checks that all it passes over has been deleted.
                offset = earliest.offset();
                lastFetchedEpoch = NO_EPOCH;
            }
        });
    }

    /**
     * Leaves out aborted transactions as Kafka's consumer does: from each listed offset to that producer's next abort
     * marker.
     */
    private void read(PartitionData data) {
        boolean readCommitted = data.abortedTransactions() != null;
        Queue<AbortedTransaction> listed = new ArrayDeque<>(readCommitted ? data.abortedTransactions() : List.of());
        Set<Long> aborting = new HashSet<>();
        for (RecordBatch batch : RecordBatch.split(data.records())) {
            if (batch.baseOffset() >= (readCommitted ? data.lastStableOffset() : data.highWatermark())) {
                throw new AssertionError("A Fetch from %s returned %s, past the end that it gave".formatted(id, batch));
            }
            while (!listed.isEmpty() && listed.element().firstOffset() < batch.endOffset()) {
                aborting.add(listed.remove().producerId());
            }
            if (batch.isControl()) {
                if (batch.recordCount() > 0 && !Marker.of(batch).commits()) {
                    aborting.remove(batch.producerId());
                }
            } else if (!(batch.isTransactional() && aborting.contains(batch.producerId()))) {
                batch.records().stream()
                        .filter(record -> record.offset() >= offset)
                        .forEach(onRecord);
            }
            offset = batch.endOffset();
            lastFetchedEpoch = batch.leaderEpoch();
        }
    }

    private void seek(long target) {
        offset = target;
        lastFetchedEpoch = NO_EPOCH;
        onSeek.run();
    }
}
