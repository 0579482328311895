package io.tideline.log.segment;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBufAllocator;
import io.tideline.log.disk.Blocks;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.TimestampedOffset;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Finds things in one replica's segments. It keeps no file open, so an idle partition holds none. */
public final class SegmentReader {
    private final ReplicaFolder folder;
    private final ByteBufAllocator allocator;

    public SegmentReader(ReplicaFolder folder, ByteBufAllocator allocator) {
        this.folder = folder;
        this.allocator = allocator;
    }

    public Records read(Segment segment, ReadRange range) throws IOException {
        try (BatchCursor cursor = openNear(segment, range.offset())) {
            skipTo(cursor, range.offset());
            return cursor.read(range, allocator);
        }
    }

    /** The truncation that removes the batch holding {@code offset} and all after it. */
    public Cut planCut(Segment segment, long offset) throws IOException {
        try (BatchCursor cursor = openNear(segment, offset)) {
            skipTo(cursor, offset);
            Segment kept = cursor.before();
            return new Cut(
                    cursor.offset(), kept, ByteString.copyFrom(cursor.readBehind(kept.sizeBytes() % Blocks.BYTES)));
        }
    }

    /** The first record below {@code endExclusive} whose timestamp is {@code timestamp} or later. */
    public Optional<TimestampedOffset> firstAtOrAfter(List<Segment> segments, long timestamp, long endExclusive)
            throws IOException {
        for (Segment segment : segments) {
            if (segment.maxTimestamp() < timestamp) {
                continue;
            }
            SegmentIndex.Entry start =
                    SegmentIndex.last(folder, segment, entry -> entry.before().maxTimestamp() < timestamp);
            try (BatchCursor cursor = new BatchCursor(folder, segment, start)) {
                for (; cursor.hasBatch() && cursor.offset() < endExclusive; cursor.advance()) {
                    if (cursor.header().maxTimestamp() >= timestamp) {
                        return searchBatch(cursor, timestamp);
                    }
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
        try (BatchCursor cursor = openNear(segments.get(last), endExclusive)) {
            skipTo(cursor, endExclusive);
            greatest = cursor.before().maxTimestamp();
        }
        for (Segment segment : segments.subList(0, last)) {
            greatest = Math.max(greatest, segment.maxTimestamp());
        }
        return firstAtOrAfter(segments, greatest, endExclusive);
    }

    private Optional<TimestampedOffset> searchBatch(BatchCursor cursor, long timestamp) throws IOException {
        Records one = cursor.read(new ReadRange(cursor.offset(), cursor.offset() + 1, 0, true), allocator);
        try {
            return RecordBatch.at(one.bytes(), 0).firstAtOrAfter(timestamp);
        } finally {
            one.bytes().release();
        }
    }

    private BatchCursor openNear(Segment segment, long offset) throws IOException {
        return new BatchCursor(folder, segment, SegmentIndex.last(folder, segment, entry -> entry.offset() <= offset));
    }

    private static void skipTo(BatchCursor cursor, long offset) throws IOException {
        while (cursor.hasBatch() && cursor.header().endOffset() <= offset) {
            cursor.advance();
        }
    }
}
