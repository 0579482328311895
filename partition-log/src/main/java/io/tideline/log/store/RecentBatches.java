package io.tideline.log.store;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.CompositeByteBuf;
import io.netty.buffer.Unpooled;
import io.tideline.log.segment.ReadRange;
import io.tideline.log.segment.Records;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** One log's share of the {@link TailCache}: its last batches, with no gap up to its end. */
final class RecentBatches {
    /** Below this average size, copying batches together costs less than sending each from where it lies. */
    private static final int SHARE_FROM_BYTES = 4096;

    private final NavigableMap<Long, TailBatch> byEndOffset = new TreeMap<>();
    private final ByteBufAllocator allocator;

    RecentBatches(ByteBufAllocator allocator) {
        this.allocator = allocator;
    }

    /** The first offset in memory; {@link Long#MAX_VALUE} if none is. */
    long startOffset() {
        return byEndOffset.isEmpty()
                ? Long.MAX_VALUE
                : byEndOffset.firstEntry().getValue().batch().baseOffset();
    }

    void add(TailBatch batch) {
        byEndOffset.put(batch.batch().endOffset(), batch);
    }

    /** After a truncation another batch may have taken this one's place, and stays. */
    void remove(TailBatch batch) {
        byEndOffset.remove(batch.batch().endOffset(), batch);
    }

    void dropBelow(long offset) {
        byEndOffset.headMap(offset, true).clear();
    }

    void truncate(long endOffset) {
        byEndOffset.tailMap(endOffset, false).clear();
    }

    Records read(ReadRange range) {
        List<ByteBuf> parts = new ArrayList<>();
        int bytes = 0;
        long endOffset = range.offset();
        for (TailBatch next : byEndOffset.tailMap(range.offset(), false).values()) {
            if (next.batch().baseOffset() >= range.endExclusive() || !range.admits(bytes, next.bytes.readableBytes())) {
                break;
            }
            parts.add(next.bytes);
            bytes += next.bytes.readableBytes();
            endOffset = next.batch().endOffset();
        }
        return new Records(join(parts, bytes), endOffset);
    }

    private ByteBuf join(List<ByteBuf> parts, int bytes) {
        if (parts.size() <= 1) {
            return parts.isEmpty() ? Unpooled.EMPTY_BUFFER : parts.get(0).retainedSlice();
        }
        if (bytes / parts.size() < SHARE_FROM_BYTES) {
            ByteBuf copy = allocator.directBuffer(bytes, bytes);
            parts.forEach(part -> copy.writeBytes(part, 0, part.readableBytes()));
            return copy;
        }
        CompositeByteBuf shared = allocator.compositeDirectBuffer(parts.size());
        parts.forEach(part -> shared.addComponent(true, part.retainedSlice()));
        return shared;
    }
}
