package io.tideline.log.segment;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.tideline.log.disk.DiskWorker;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.record.BatchRewriter;
import io.tideline.protocol.record.RecordBatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A segment that is being written outside any log. Adjacent gap batches are merged. For one thread at a time. */
public final class SegmentDraft {
    private final ReplicaFolder folder;
    private final SegmentWriter writer;
    private final long generation;
    private final ByteBuffer staging;
    private final DiskWorker.Task<Long> spareBytes;
    private final List<PlacedBatch> unwritten = new ArrayList<>();
    private int unwrittenBytes;
    private @Nullable Segment segment;
    private long gapStart;
    private long gapEnd;
    private int gapEpoch;

    SegmentDraft(
            ReplicaFolder folder,
            SegmentWriter writer,
            long generation,
            ByteBuffer staging,
            DiskWorker.Task<Long> spareBytes) {
        this.spareBytes = spareBytes;
        this.folder = folder;
        this.writer = writer;
        this.generation = generation;
        this.staging = staging;
    }

    /** Takes a copy of the next batch. */
    public void add(RecordBatch batch) throws IOException {
        if (batch.isGap()) {
            addGap(batch.baseOffset(), batch.endOffset(), batch.leaderEpoch());
        } else {
            closeGap();
            place(RecordBatch.at(Unpooled.wrappedBuffer(ByteBufUtil.getBytes(batch.bytes())), 0));
        }
    }

    public void addGap(long baseOffset, long endOffset, int leaderEpoch) throws IOException {
        // A batch lies in one epoch, and counts its offsets in 32 bits.
        if (gapStart == gapEnd || gapEpoch != leaderEpoch || endOffset - gapStart > Integer.MAX_VALUE) {
            closeGap();
            gapStart = baseOffset;
            gapEpoch = leaderEpoch;
        }
        gapEnd = endOffset;
    }

    /** Writes and syncs what is left. */
    public Segment finish() throws IOException {
        closeGap();
        write();
        writer.syncFiles();
        return Objects.requireNonNull(segment);
    }

    public void discard() throws IOException {
        if (segment != null) {
            writer.drop(List.of(segment));
        }
    }

    void moveTo(ReplicaFolder home) throws IOException {
        Segment finished = Objects.requireNonNull(segment);
        folder.disk().rename(folder.logFile(finished), home.logFile(finished));
        folder.disk().rename(folder.indexFile(finished), home.indexFile(finished));
    }

    private void closeGap() throws IOException {
        if (gapStart < gapEnd) {
            place(BatchRewriter.gap(gapStart, gapEnd, gapEpoch));
            gapStart = gapEnd;
        }
    }

    private void place(RecordBatch batch) throws IOException {
        Segment before = segment == null ? Segment.emptyAt(batch.baseOffset(), generation) : segment;
        Invariant.check(batch.baseOffset() == before.endOffset(), "a rewritten segment has a hole");
        if ((long) before.sizeBytes() + batch.sizeInBytes() > Integer.MAX_VALUE) {
            throw new IOException("the segment would grow past 2 GiB");
        }
        unwritten.add(new PlacedBatch(before, batch));
        unwrittenBytes += batch.sizeInBytes();
        segment = before.plus(batch);
        if (unwrittenBytes >= staging.capacity() / 2) {
            write();
        }
    }

    private void write() throws IOException {
        if (unwrittenBytes > spareBytes.run()) {
            throw new IOException("the disk has no room for the rewritten segment");
        }
        writer.append(unwritten, staging);
        unwritten.clear();
        unwrittenBytes = 0;
    }
}
