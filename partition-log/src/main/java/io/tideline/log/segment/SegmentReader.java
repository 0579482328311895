package io.tideline.log.segment;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.tideline.log.disk.Blocks;
import io.tideline.log.disk.DamageException;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.TimestampedOffset;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.function.LongToIntFunction;
import java.util.function.Predicate;

/** Finds things in one replica's segments. It keeps no file open, so an idle partition holds none. */
public final class SegmentReader {
    /** Receives batches, each valid only during the call, until it returns false. */
    public interface Visitor {
        boolean visit(RecordBatch batch) throws IOException;
    }

    private final ReplicaFolder folder;
    private final LongToIntFunction epochAt;
    private final ByteBufAllocator allocator;

    /** {@code epochAt} gives the leader epoch of the record at each offset. */
    public SegmentReader(ReplicaFolder folder, LongToIntFunction epochAt, ByteBufAllocator allocator) {
        this.folder = folder;
        this.epochAt = epochAt;
        this.allocator = allocator;
    }

    public Records read(Segment segment, ReadRange range) throws IOException {
        try (BatchCursor cursor = openAt(segment, position -> position.offset() <= range.offset())) {
            cursor.skipTo(range.offset());
            return cursor.read(range);
        }
    }

    /**
     * Visits the batches from the one that holds {@code offset} on, and returns whether it came to the end. It uses no
     * index, so any thread may walk a segment that is no longer written to.
     */
    public boolean walk(Segment segment, long offset, Visitor visitor) throws IOException {
        try (BatchCursor cursor = openForWalk(segment, BatchPosition.startOf(segment))) {
            cursor.skipTo(offset);
            while (cursor.hasBatch()) {
                RecordBatch batch = cursor.batch();
                if (!visitor.visit(batch)) {
                    return false;
                }
                cursor.pass(batch);
            }
            return true;
        }
    }

    /** The truncation that removes the batch holding {@code offset} and all after it. Damage there does not matter. */
    public Truncation planTruncation(Segment segment, long offset) throws IOException {
        if (offset == segment.baseOffset()) {
            return new Truncation(BatchPosition.startOf(segment).before(), ByteString.EMPTY);
        }
        try (BatchCursor cursor = openAt(segment, position -> position.offset() <= offset)) {
            Segment kept = verifyUpTo(cursor, offset).before();
            return new Truncation(kept, ByteString.copyFrom(cursor.readBehind(kept.sizeBytes() % Blocks.BYTES)));
        }
    }

    /** The first record in a range of offsets whose timestamp is {@code timestamp} or later. */
    public Optional<TimestampedOffset> firstAtOrAfter(
            List<Segment> segments, long timestamp, long start, long endExclusive) throws IOException {
        for (Segment segment : segments) {
            if (segment.maxTimestamp() < timestamp) {
                continue;
            }
            try (BatchCursor cursor = openAt(
                    segment,
                    position -> position.offset() <= start || position.before().maxTimestamp() < timestamp)) {
                while (cursor.hasBatch() && cursor.batchPosition().offset() < endExclusive) {
                    RecordBatch batch = cursor.batch();
                    Optional<TimestampedOffset> found = batch.firstAtOrAfter(timestamp, start);
                    if (found.isPresent()) {
                        return found;
                    }
                    cursor.pass(batch);
                }
            }
        }
        return Optional.empty();
    }

    /** The first record with the greatest timestamp in a range of offsets, which only the outer segments may exceed. */
    public Optional<TimestampedOffset> latestByTime(List<Segment> segments, long start, long endExclusive)
            throws IOException {
        if (start >= endExclusive) {
            return Optional.empty();
        }
        Optional<TimestampedOffset> found =
                firstAtOrAfter(segments, maxTimestampBefore(segments, endExclusive), start, endExclusive);
        if (found.isPresent()) {
            return found;
        }
        // That record has been deleted. A segment whose greatest timestamp is already exceeded need not be read.
        long greatest = Long.MIN_VALUE;
        for (int i = segments.size() - 1; i >= 0; i--) {
            if (segments.get(i).maxTimestamp() > greatest) {
                greatest = Math.max(greatest, walkedMaxTimestamp(segments.get(i), start, endExclusive));
            }
        }
        return firstAtOrAfter(segments, greatest, start, endExclusive);
    }

    /** Of the batches that end at or before an offset. Deleted records count while their segment is there. */
    public long maxTimestampBefore(List<Segment> segments, long offset) throws IOException {
        long greatest = Long.MIN_VALUE;
        for (Segment segment : segments) {
            if (segment.baseOffset() < offset) {
                greatest = Math.max(greatest, indexedMaxTimestamp(segment, offset));
            }
        }
        return greatest;
    }

    /** Verifies about {@code maxBytes} of batches, and if asked to writes their part of the index afresh. */
    public ScanProgress scan(Segment segment, BatchPosition from, int maxBytes, boolean reindex) throws IOException {
        List<BatchPosition> indexed = new ArrayList<>();
        BatchPosition reached = from;
        boolean damaged = false;
        try (BatchCursor cursor = openForWalk(segment, from)) {
            while (cursor.hasBatch()
                    && reached.before().sizeBytes() - from.before().sizeBytes() < maxBytes) {
                RecordBatch batch = cursor.batch();
                SegmentIndex.collect(new PlacedBatch(reached.before(), batch), indexed);
                cursor.pass(batch);
                reached = cursor.batchPosition();
            }
        } catch (SegmentDamage damage) {
            damaged = true;
        }
        if (reindex) {
            SegmentIndex.append(folder, from.before(), indexed);
        }
        return new ScanProgress(reached, damaged);
    }

    /** How many of the first bytes of another replica's batches are exactly those that belong at a position. */
    public int matchingBytes(Segment segment, BatchPosition position, ByteBuf copy) {
        int matched = 0;
        while (copy.readableBytes() - matched >= RecordBatch.HEADER_BYTES) {
            RecordBatch batch = RecordBatch.at(copy, copy.readerIndex() + matched);
            // One leader wrote one record at each offset, so a batch of the right offset and epoch is the right batch.
            if (!BatchCursor.fits(batch, position, segment.sizeBytes(), epochAt)
                    || batch.sizeInBytes() > copy.readableBytes() - matched
                    || !batch.checksumMatches()
                    || batch.isThinned()) {
                break;
            }
            matched += batch.sizeInBytes();
            position = position.after(batch);
        }
        return matched;
    }

    /** Opens a segment at the last indexed position that passes a test. */
    private BatchCursor openAt(Segment segment, Predicate<BatchPosition> test) throws IOException {
        BatchPosition start;
        try {
            start = SegmentIndex.last(folder, segment, test);
        } catch (NoSuchFileException | DamageException unusable) {
            Segment good = scan(segment, BatchPosition.startOf(segment), Integer.MAX_VALUE, true)
                    .reached()
                    .before();
            start = SegmentIndex.last(folder, good, test);
        }
        return new BatchCursor(folder, segment, start, epochAt, allocator, BatchCursor.SHORT_READ_BYTES);
    }

    private BatchCursor openForWalk(Segment segment, BatchPosition start) throws IOException {
        return new BatchCursor(folder, segment, start, epochAt, allocator, BatchCursor.LONG_READ_BYTES);
    }

    private long walkedMaxTimestamp(Segment segment, long start, long endExclusive) throws IOException {
        LongAccumulator greatest = new LongAccumulator(Math::max, Long.MIN_VALUE);
        walk(segment, start, batch -> {
            if (batch.baseOffset() < start) {
                batch.forEachKey(
                        record -> greatest.accumulate(record.offset() < start ? Long.MIN_VALUE : record.timestamp()));
            } else if (batch.baseOffset() < endExclusive) {
                greatest.accumulate(batch.maxTimestamp());
            }
            return batch.endOffset() < endExclusive;
        });
        return greatest.get();
    }

    private long indexedMaxTimestamp(Segment segment, long endExclusive) throws IOException {
        if (segment.endOffset() <= endExclusive) {
            return segment.maxTimestamp();
        }
        try (BatchCursor cursor = openAt(segment, position -> position.offset() <= endExclusive)) {
            return verifyUpTo(cursor, endExclusive).before().maxTimestamp();
        }
    }

    private static BatchPosition verifyUpTo(BatchCursor cursor, long offset) throws IOException {
        while (cursor.hasBatch() && cursor.batchPosition().offset() < offset) {
            RecordBatch batch = cursor.batch();
            if (batch.endOffset() > offset) {
                break;
            }
            cursor.pass(batch);
        }
        return cursor.batchPosition();
    }
}
