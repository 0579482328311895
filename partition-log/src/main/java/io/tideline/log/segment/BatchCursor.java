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
import java.nio.file.Path;

/** Walks a segment from header to header, and checks that each batch begins where the last one ended. */
final class BatchCursor implements Closeable {
    private static final int WINDOW_BYTES = 8 << 10;

    private final Path path;
    private final DiskFile file;
    private final int sizeBytes;
    private final ByteBuf window = Unpooled.wrappedBuffer(new byte[WINDOW_BYTES]);
    private int windowStart;
    private int windowEnd;
    private Segment before;
    private long offset;

    BatchCursor(ReplicaFolder folder, Segment segment, SegmentIndex.Entry start) throws IOException {
        this.path = folder.logFile(segment);
        this.file = folder.disk().open(path, Disk.Access.READ);
        this.sizeBytes = segment.sizeBytes();
        this.before = start.before();
        this.offset = start.offset();
    }

    boolean hasBatch() {
        return before.sizeBytes() < sizeBytes;
    }

    /** The part of the segment that the cursor has passed. */
    Segment before() {
        return before;
    }

    /** The offset that follows {@link #before}. */
    long offset() {
        return offset;
    }

    /** The current batch's header alone, valid until the cursor moves. */
    RecordBatch header() throws IOException {
        int position = before.sizeBytes();
        if (sizeBytes - position < RecordBatch.HEADER_BYTES) {
            throw damage(offset);
        }
        if (position + RecordBatch.HEADER_BYTES > windowEnd) {
            int length = Math.min(WINDOW_BYTES, sizeBytes - position);
            file.read(window.nioBuffer(0, length), position);
            windowStart = position;
            windowEnd = position + length;
        }
        return checked(RecordBatch.at(window, position - windowStart), offset, position);
    }

    void advance() throws IOException {
        RecordBatch header = header();
        before = before.plus(header);
        offset = header.endOffset();
    }

    /** Reads whole batches from the current one on, as far as the range allows, and verifies their checksums. */
    Records read(ReadRange range, ByteBufAllocator allocator) throws IOException {
        int firstBytes = header().sizeInBytes();
        if (!range.admits(0, firstBytes)) {
            return new Records(Unpooled.EMPTY_BUFFER, range.offset());
        }
        int position = before.sizeBytes();
        int length = Math.max(firstBytes, Math.min(range.maxBytes(), sizeBytes - position));
        ByteBuf bytes = allocator.directBuffer(length, length);
        try {
            file.read(bytes.nioBuffer(0, length), position);
            bytes.writerIndex(length);
            int whole = 0;
            long next = offset;
            while (next < range.endExclusive() && length - whole >= RecordBatch.HEADER_BYTES) {
                RecordBatch batch = checked(RecordBatch.at(bytes, whole), next, position + whole);
                if (batch.sizeInBytes() > length - whole) {
                    break;
                }
                if (!batch.checksumMatches()) {
                    throw damage(next);
                }
                whole += batch.sizeInBytes();
                next = batch.endOffset();
            }
            // A reader counts what it is given, so a few bytes must not keep a large buffer alive.
            ByteBuf kept = whole < length / 2
                    ? bytes.copy(0, whole)
                    : bytes.writerIndex(whole).retain();
            return new Records(kept, next);
        } finally {
            bytes.release();
        }
    }

    /** The bytes just before the cursor. */
    ByteBuffer readBehind(int length) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        file.read(bytes, before.sizeBytes() - length);
        return bytes.flip();
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private RecordBatch checked(RecordBatch header, long expectedOffset, int position) throws DamageException {
        if (header.baseOffset() != expectedOffset
                || header.sizeInBytes() < RecordBatch.HEADER_BYTES
                || header.sizeInBytes() > sizeBytes - position) {
            throw damage(expectedOffset);
        }
        return header;
    }

    private DamageException damage(long atOffset) {
        return new DamageException(path, "is damaged at offset " + atOffset);
    }
}
