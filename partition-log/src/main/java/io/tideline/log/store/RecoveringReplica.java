package io.tideline.log.store;

import io.tideline.log.aborts.AbortFile;
import io.tideline.log.aborts.AbortHistory;
import io.tideline.log.aborts.AbortIndex;
import io.tideline.log.disk.Blocks;
import io.tideline.log.disk.DiskWorker;
import io.tideline.log.format.Stored;
import io.tideline.log.producers.UnreadableProducerFile;
import io.tideline.log.segment.PlacedBatch;
import io.tideline.log.segment.Segment;
import io.tideline.log.segment.Truncation;
import io.tideline.log.state.CompactionState;
import io.tideline.log.state.LogState;
import io.tideline.protocol.record.RecordBatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * One replica during a replay. Its files may hold less than the checkpoint says because a change
 * further on in the journal has already reached them, so a shortfall counts as damage only if none explains it.
 */
final class RecoveringReplica {
    private record Shortfall(Segment segment, long bytesOnDisk) {}

    private final ReplicaFiles files;
    private final LogState state;
    private final ProducerSpiller spiller;
    private final List<PlacedBatch> gathered = new ArrayList<>();

    private final List<Shortfall> shortfalls = new ArrayList<>();

    RecoveringReplica(ReplicaFiles files, Stored.Replica checkpointed, DiskWorker worker, ProducerBudget budget)
            throws IOException {
        this.files = files;
        this.state = new LogState(checkpointed.getLog());
        this.spiller = new ProducerSpiller(files, worker, state, budget, new SpillerHost());
        spiller.review();
        for (Segment segment : state.segmentsBelow(state.endOffset())) {
            measure(segment);
        }
    }

    void append(Stored.Append append, RecordBatch batch) {
        state.advanceHighWatermark(append.getHighWatermark());
        gathered.add(state.append(batch, append.getStartsSegment(), append.getTimeMillis()));
        spiller.review();
    }

    /** The node moved producers to disk here, and so must a replay that is to fit in the same memory. */
    void commit(long highWatermark) {
        state.advanceHighWatermark(highWatermark);
        spiller.spill();
    }

    void addProducers(Stored.ProducerPage page) {
        state.addProducers(page);
        spiller.review();
    }

    void truncate(Truncation truncation, ByteBuffer staging) throws IOException {
        writeGathered(staging);
        state.truncate(truncation);
        shortfalls.removeIf(shortfall -> explains(truncation.kept(), shortfall));
        files.writer().truncate(truncation);
    }

    void roll() {
        state.roll();
    }

    void trim(Stored.Trim trim, ByteBuffer staging) throws IOException {
        drop(state.advanceLogStartOffset(trim.getStartOffset(), trim.getPurgeFloor()), staging);
    }

    void reset(Stored.Log log) throws IOException {
        gathered.clear();
        shortfalls.clear();
        state.reset(log);
        spiller.review();
        files.writer().clear();
    }

    void swap(Stored.Swap swap, ByteBuffer staging) throws IOException {
        Segment replacement = LogState.fromStored(swap.getSegment(), swap.getEndOffset());
        drop(state.swap(swap.getFromOffset(), replacement, swap.getDirty()), staging);
        measure(replacement);
    }

    void setCleaned(Stored.Cleaned cleaned) {
        state.setCleaned(CompactionState.fromStored(cleaned));
    }

    void delete() throws IOException {
        spiller.onDeleted();
        files.writer().delete();
    }

    void writeGathered(ByteBuffer staging) throws IOException {
        files.writer().append(gathered, staging);
        gathered.clear();
        List<AbortHistory.Run> runs = state.takeUnfiledAborts();
        AbortIndex.append(files.writer(), runs);
        state.aborts().onWritten(runs);
        state.aborts().releaseBelow(() -> Long.MAX_VALUE);
    }

    Stored.Replica finish(ByteBuffer staging) throws IOException {
        writeGathered(staging);
        // Where files are missing, a journal that lost its end may have forgotten what replaced them.
        if (shortfalls.isEmpty()) {
            files.writer()
                    .deleteStrays(
                            state.segmentsBelow(Long.MAX_VALUE),
                            state.aborts().files().stream()
                                    .map(AbortFile::baseOffset)
                                    .toList(),
                            state.producers().files().stream()
                                    .map(Stored.ProducerFile::getNumber)
                                    .toList());
        }
        return files.sync(state.toStored());
    }

    /** The base offsets of the segments that lack bytes. */
    List<Long> shortSegments() {
        return shortfalls.stream()
                .map(shortfall -> shortfall.segment().baseOffset())
                .toList();
    }

    private void drop(List<Segment> segments, ByteBuffer staging) throws IOException {
        if (!segments.isEmpty()) {
            writeGathered(staging);
            shortfalls.removeIf(shortfall -> segments.stream().anyMatch(shortfall.segment()::isSameFile));
            files.writer().drop(segments);
        }
    }

    private void measure(Segment segment) throws IOException {
        long bytesOnDisk = files.folder().disk().sizeOf(files.folder().logFile(segment));
        if (bytesOnDisk < segment.sizeBytes()) {
            shortfalls.add(new Shortfall(segment, bytesOnDisk));
        }
    }

    private static boolean explains(Segment kept, Shortfall shortfall) {
        long shortBase = shortfall.segment().baseOffset();
        return kept.baseOffset() < shortBase
                || (kept.baseOffset() == shortBase && Blocks.roundDown(kept.sizeBytes()) <= shortfall.bytesOnDisk());
    }

    private final class SpillerHost implements ProducerSpiller.Host {
        /** The checkpoint's files must stay as they are, for the next attempt if this one is cut short. */
        @Override
        public boolean mayMerge(Stored.ProducerFile file) {
            return !spiller.mayBeInCheckpoint(file);
        }

        @Override
        public void onSpilling() {}

        /** The damage is found again, and repaired, when the running node reads the file. */
        @Override
        public void onUnreadable(UnreadableProducerFile failure) {}

        @Override
        public void onChanged() {}
    }
}
