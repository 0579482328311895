package io.tideline.log.segment;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.tideline.log.disk.DamageException;
import io.tideline.log.disk.Disk;
import io.tideline.log.disk.DiskFile;
import io.tideline.protocol.record.RecordBatch;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.LongToIntFunction;

/**
 * Walks a segment from batch to batch. A batch's checksum leaves out its offset, length, leader epoch and format, so
 * those are checked against the log's state. Every fault in the file is a {@link SegmentDamage}.
 */
final class BatchCursor implements Closeable {
    /** For a lookup, which stops after a few batches. */
    static final int SHORT_READ_BYTES = 16 << 10;

    /** For a walk through the whole file. */
    static final int LONG_READ_BYTES = 256 << 10;

    /** No request is larger, and a damaged length must not drive an allocation. */
    private static final int MAX_BATCH_BYTES = 100 << 20;

    private final Path path;
    private final DiskFile file;
    private final int sizeBytes;
    private final long endOffset;
    private final LongToIntFunction epochAt;
    private final ByteBufAllocator allocator;
    private final int readAheadBytes;
    private ByteBuf window = Unpooled.EMPTY_BUFFER;
    private int windowStart;
    private BatchPosition batchPosition;

    BatchCursor(
            ReplicaFolder folder,
            Segment segment,
            BatchPosition start,
            LongToIntFunction epochAt,
            ByteBufAllocator allocator,
            int readAheadBytes)
            throws IOException {
        this.readAheadBytes = readAheadBytes;
        this.path = folder.logFile(segment);
        this.sizeBytes = segment.sizeBytes();
        this.endOffset = segment.endOffset();
        this.epochAt = epochAt;
        this.allocator = allocator;
        this.batchPosition = start;
        try {
            this.file = folder.disk().open(path, Disk.Access.READ_THROUGH);
        } catch (NoSuchFileException missing) {
            throw new SegmentDamage(path, segment.baseOffset(), start.offset());
        }
    }

    boolean hasBatch() {
        return batchPosition.offset() < endOffset;
    }

    BatchPosition batchPosition() {
        return batchPosition;
    }

    /** The current batch, whole and verified, and valid until the cursor moves. */
    RecordBatch batch() throws IOException {
        RecordBatch batch = load(header().sizeInBytes());
        if (!batch.checksumMatches()) {
            throw damage();
        }
        return batch;
    }

    /** Moves past a batch that {@link #batch} has returned. */
    void pass(RecordBatch batch) {
        batchPosition = batchPosition.after(batch);
    }

    /** Moves to the batch that holds an offset by headers alone, so that one bad batch does not hide those after it. */
    void skipTo(long offset) throws IOException {
        while (batchPosition.offset() < offset && header().endOffset() <= offset) {
            pass(header());
        }
    }

    /** Reads from the current batch on, as far as the range allows and the batches are good. The first must be. */
    Records read(ReadRange range) throws IOException {
        int firstBytes = header().sizeInBytes();
        if (!range.admits(0, firstBytes)) {
            return new Records(Unpooled.EMPTY_BUFFER, range.offset());
        }
        int start = position();
        fill(firstBytes, range.maxBytes());
        pass(batch());
        while (batchPosition.offset() < range.endExclusive() && hasBatch() && holdsGoodBatch()) {
            pass(atPosition());
        }
        int length = position() - start;
        // A reader counts what it is given, so a few bytes must not keep a large buffer alive.
        return new Records(
                length < window.capacity() / 2 ? window.copy(0, length) : window.retainedSlice(0, length),
                batchPosition.offset());
    }

    /** The bytes just before the cursor. */
    ByteBuffer readBehind(int length) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        readAt(bytes, position() - length);
        return bytes.flip();
    }

    @Override
    public void close() throws IOException {
        window.release();
        file.close();
    }

    /** Whether a header can be that of the batch at a position in a segment of this size. */
    static boolean fits(RecordBatch header, BatchPosition batchPosition, int segmentBytes, LongToIntFunction epochAt) {
        return header.hasCurrentFormat()
                && header.baseOffset() == batchPosition.offset()
                && header.leaderEpoch() == epochAt.applyAsInt(batchPosition.offset())
                && header.sizeInBytes() >= RecordBatch.HEADER_BYTES
                && header.sizeInBytes()
                        <= Math.min(
                                MAX_BATCH_BYTES,
                                segmentBytes - batchPosition.before().sizeBytes());
    }

    private boolean holdsGoodBatch() {
        return holds(RecordBatch.HEADER_BYTES)
                && fits(atPosition(), batchPosition, sizeBytes, epochAt)
                && holds(atPosition().sizeInBytes())
                && atPosition().checksumMatches();
    }

    private RecordBatch header() throws IOException {
        RecordBatch header = load(RecordBatch.HEADER_BYTES);
        if (!fits(header, batchPosition, sizeBytes, epochAt)) {
            throw damage();
        }
        return header;
    }

    private RecordBatch load(int bytes) throws IOException {
        if (!holds(bytes)) {
            fill(bytes, readAheadBytes);
        }
        return atPosition();
    }

    private void fill(int neededBytes, int wantedBytes) throws IOException {
        long available = Math.min(sizeBytes, file.size()) - position();
        if (neededBytes > available) {
            throw damage();
        }
        int length = (int) Math.min(available, Math.max(neededBytes, wantedBytes));
        ByteBuf next = allocator.directBuffer(length, length);
        window.release();
        window = next;
        windowStart = position();
        try {
            readAt(window.nioBuffer(0, length), windowStart);
        } catch (SegmentDamage unreadable) {
            // The bad sector may lie in what was only being read ahead.
            length = neededBytes;
            readAt(window.nioBuffer(0, length), windowStart);
        }
        window.writerIndex(length);
    }

    private void readAt(ByteBuffer into, int position) throws IOException {
        try {
            file.read(into, position);
        } catch (DamageException unreadable) {
            SegmentDamage damage = damage();
            damage.initCause(unreadable);
            throw damage;
        }
    }

    private boolean holds(int bytes) {
        return (long) position() + bytes <= windowStart + window.writerIndex();
    }

    private RecordBatch atPosition() {
        return RecordBatch.at(window, position() - windowStart);
    }

    private int position() {
        return batchPosition.before().sizeBytes();
    }

    private SegmentDamage damage() {
        return new SegmentDamage(path, batchPosition.before().baseOffset(), batchPosition.offset());
    }
}
