package io.tideline.log.cleaning;

import io.tideline.log.aborts.AbortReader;
import io.tideline.log.disk.DiskWorker;
import io.tideline.log.producers.RememberedBatches;
import io.tideline.log.segment.Segment;
import io.tideline.log.segment.SegmentDraft;
import io.tideline.log.segment.SegmentReader;
import io.tideline.log.store.ReplicaLog;
import io.tideline.protocol.record.BatchRewriter;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.RecordKey;
import java.io.IOException;
import java.util.List;

/**
 * What one pass of compaction removes: records that a later one of their key supersedes or that were aborted, and
 * tombstones and markers that have expired. It learns as many keys of the dirty part as fit in its memory, and the pass
 * ends there. For a cleaner's thread.
 */
final class CompactionFilter {
    private final SegmentReader reader;
    private final DiskWorker worker;
    private final LatestOffsets latest;
    private final long dirtyFrom;
    private final long purgeBelow;
    private final RememberedBatches rememberedBatches;
    private final AbortReader aborts;

    /** Below this no replica has a batch that still awaits a marker. */
    private final long markersSpentBelow;

    private long endOffset;
    private long tombstonesEnd;
    private boolean full;

    CompactionFilter(ReplicaLog log, DiskWorker worker, long purgeBelow, long budgetBytes, LatestOffsets.Hash hash) {
        this.reader = log.reader();
        this.worker = worker;
        this.dirtyFrom = Math.max(log.state().cleaned().offset(), log.state().firstStoredOffset());
        this.latest = new LatestOffsets(dirtyFrom, budgetBytes, hash);
        this.purgeBelow = purgeBelow;
        this.rememberedBatches = log.producers().rememberedBatches();
        this.endOffset = dirtyFrom;
        this.aborts = log.abortReader();
        this.markersSpentBelow = Math.min(
                log.state().bounds().purgeFloor(), log.state().cleaned().offset());
    }

    /** Reads the dirty part of the segments, and returns the offset that it has come to. */
    long learn(List<Segment> segments) throws IOException {
        for (Segment segment : segments) {
            if (segment.endOffset() > dirtyFrom && !reader.walk(segment, dirtyFrom, this::learnBatch)) {
                break;
            }
        }
        return endOffset;
    }

    /** The offset after the last tombstone that was learnt; 0 if there was none. */
    long tombstonesEnd() {
        return tombstonesEnd;
    }

    boolean leavesUnchanged(Segment segment) throws IOException {
        return reader.walk(segment, segment.baseOffset(), batch -> {
            worker.giveWay();
            RecordBatch left = filter(batch);
            return left.recordCount() == batch.recordCount()
                    && left.isTransactional() == batch.isTransactional()
                    && (batch.isGap() || !isSpent(left));
        });
    }

    void copy(List<Segment> segments, SegmentDraft draft) throws IOException {
        for (Segment segment : segments) {
            reader.walk(segment, segment.baseOffset(), batch -> {
                worker.giveWay();
                RecordBatch left = filter(batch);
                if (isSpent(left)) {
                    draft.addGap(left.baseOffset(), left.endOffset(), left.leaderEpoch());
                } else {
                    draft.add(left);
                }
                return true;
            });
        }
    }

    private boolean learnBatch(RecordBatch batch) throws IOException {
        worker.giveWay();
        if (!batch.isControl() && !aborts.covers(batch)) {
            batch.forEachKey(this::learnKey);
        }
        if (!full) {
            endOffset = batch.endOffset();
        }
        return !full;
    }

    private void learnKey(RecordKey record) {
        byte[] key = record.key();
        if (full || key == null || record.offset() < dirtyFrom) {
            return;
        }
        if (!latest.put(key, record.offset())) {
            full = true;
            endOffset = record.offset();
        } else if (record.tombstone()) {
            tombstonesEnd = record.offset() + 1;
        }
    }

    private RecordBatch filter(RecordBatch batch) throws IOException {
        if (batch.baseOffset() >= endOffset) {
            return batch;
        }
        if (batch.isControl()) {
            boolean stays = batch.endOffset() > markersSpentBelow || rememberedBatches.contains(batch);
            return BatchRewriter.retain(batch, marker -> stays);
        }
        return BatchRewriter.settled(BatchRewriter.retain(batch, aborts.covers(batch) ? record -> false : this::stays));
    }

    private boolean stays(RecordKey record) {
        byte[] key = record.key();
        return key == null
                || (latest.get(key) <= record.offset() && !(record.tombstone() && record.offset() < purgeBelow));
    }

    /**
     * An emptied batch stays while it may be retried, since a replica that copies this log learns its producer from it.
     */
    private boolean isSpent(RecordBatch batch) {
        return batch.recordCount() == 0 && !rememberedBatches.contains(batch);
    }
}
