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
import java.util.function.LongToIntFunction;
import java.util.function.Predicate;

/** Finds things in one replica's segments. It keeps no file open, so an idle partition holds none. */
public final class SegmentReader {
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
        try (BatchCursor cursor = openAt(segment, place -> place.offset() <= range.offset())) {
            cursor.skipTo(range.offset());
            return cursor.read(range);
        }
    }

    /** The truncation that removes the batch holding {@code offset} and all after it. Damage there does not matter. */
    public Cut planCut(Segment segment, long offset) throws IOException {
        if (offset == segment.baseOffset()) {
            return new Cut(offset, Segment.emptyAt(offset), ByteString.EMPTY);
        }
        try (BatchCursor cursor = openAt(segment, place -> place.offset() <= offset)) {
            Place cut = verifyUpTo(cursor, offset);
            return new Cut(
                    cut.offset(),
                    cut.before(),
                    ByteString.copyFrom(cursor.readBehind(cut.before().sizeBytes() % Blocks.BYTES)));
        }
    }

    /** The first record below {@code endExclusive} whose timestamp is {@code timestamp} or later. */
    public Optional<TimestampedOffset> firstAtOrAfter(List<Segment> segments, long timestamp, long endExclusive)
            throws IOException {
        for (Segment segment : segments) {
            if (segment.maxTimestamp() < timestamp) {
                continue;
            }
            try (BatchCursor cursor = openAt(segment, place -> place.before().maxTimestamp() < timestamp)) {
                while (cursor.hasBatch() && cursor.place().offset() < endExclusive) {
                    RecordBatch batch = cursor.batch();
                    if (batch.maxTimestamp() >= timestamp) {
                        return batch.firstAtOrAfter(timestamp);
                    }
                    cursor.pass(batch);
                }
            }
        }
        return Optional.empty();
    }

    /** The first record with the greatest timestamp below {@code endExclusive}, which only the last segment may pass. */
    public Optional<TimestampedOffset> latestByTime(List<Segment> segments, long endExclusive) throws IOException {
        if (segments.isEmpty()) {
            return Optional.empty();
        }
        int last = segments.size() - 1;
        long greatest;
        try (BatchCursor cursor = openAt(segments.get(last), place -> place.offset() <= endExclusive)) {
            greatest = verifyUpTo(cursor, endExclusive).before().maxTimestamp();
        }
        for (Segment segment : segments.subList(0, last)) {
            greatest = Math.max(greatest, segment.maxTimestamp());
        }
        return firstAtOrAfter(segments, greatest, endExclusive);
    }

    /** Verifies about {@code maxBytes} of batches, and if asked to writes their part of the index afresh. */
    public Scan scan(Segment segment, Place from, int maxBytes, boolean reindex) throws IOException {
        List<Place> indexed = new ArrayList<>();
        Place reached = from;
        boolean damaged = false;
        try (BatchCursor cursor = new BatchCursor(folder, segment, from, epochAt, allocator)) {
            while (cursor.hasBatch()
                    && reached.before().sizeBytes() - from.before().sizeBytes() < maxBytes) {
                RecordBatch batch = cursor.batch();
                SegmentIndex.collect(new PlacedBatch(reached.before(), batch), indexed);
                cursor.pass(batch);
                reached = cursor.place();
            }
        } catch (SegmentDamage damage) {
            damaged = true;
        }
        if (reindex) {
            SegmentIndex.append(folder, from.before(), indexed);
        }
        return new Scan(reached, damaged);
    }

    /** How many of the first bytes of another replica's batches are the very ones that belong at a place. */
    public int matchingBytes(Segment segment, Place place, ByteBuf copy) {
        int matched = 0;
        while (copy.readableBytes() - matched >= RecordBatch.HEADER_BYTES) {
            RecordBatch batch = RecordBatch.at(copy, copy.readerIndex() + matched);
            // One leader wrote one record at each offset, so a batch of the right offset and epoch is the right batch.
            if (!BatchCursor.fits(batch, place, segment.sizeBytes(), epochAt)
                    || batch.sizeInBytes() > copy.readableBytes() - matched
                    || !batch.checksumMatches()) {
                break;
            }
            matched += batch.sizeInBytes();
            place = new Place(batch.endOffset(), place.before().plus(batch));
        }
        return matched;
    }

    /** Opens a segment at the last indexed place that passes a test. */
    private BatchCursor openAt(Segment segment, Predicate<Place> test) throws IOException {
        Place start;
        try {
            start = SegmentIndex.last(folder, segment, test);
        } catch (NoSuchFileException | DamageException unusable) {
            Segment good = scan(segment, Place.startOf(segment.baseOffset()), Integer.MAX_VALUE, true)
                    .reached()
                    .before();
            start = SegmentIndex.last(folder, good, test);
        }
        return new BatchCursor(folder, segment, start, epochAt, allocator);
    }

    private static Place verifyUpTo(BatchCursor cursor, long offset) throws IOException {
        while (cursor.hasBatch() && cursor.place().offset() < offset) {
            RecordBatch batch = cursor.batch();
            if (batch.endOffset() > offset) {
                break;
            }
            cursor.pass(batch);
        }
        return cursor.place();
    }
}
