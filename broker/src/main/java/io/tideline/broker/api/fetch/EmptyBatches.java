package io.tideline.broker.api.fetch;

import io.netty.buffer.ByteBuf;
import io.tideline.protocol.record.RecordBatch;
import java.util.List;

/**
 * The batches in which compaction has left no record. Replicas need them all, but a consumer needs only one that ends
 * its answer, to move its position past it. kafka-go panics on two in a row.
 */
final class EmptyBatches {
    private EmptyBatches() {}

    /** Whether there are batches, and all of them are empty. */
    static boolean areAll(ByteBuf batches) {
        return batches.isReadable()
                && isEmpty(RecordBatch.at(batches, batches.readerIndex()))
                && RecordBatch.split(batches).stream().allMatch(EmptyBatches::isEmpty);
    }

    /** Leaves out each one that another batch follows. Takes over the buffer, and returns it if there is no such batch. */
    static ByteBuf dropAllButLast(ByteBuf batches) {
        int keptBytes = batches.readableBytes() - droppedBytes(batches);
        if (keptBytes == batches.readableBytes()) {
            return batches;
        }
        // A copy, because slices of small batches would take as much heap again, which nothing has reserved.
        ByteBuf kept = batches.alloc().directBuffer(keptBytes, keptBytes);
        List<RecordBatch> all = RecordBatch.split(batches);
        for (int i = 0; i < all.size(); i++) {
            if (!isEmpty(all.get(i)) || i == all.size() - 1) {
                kept.writeBytes(all.get(i).bytes());
            }
        }
        batches.release();
        return kept;
    }

    /** Every answer comes through here, so it builds no list. */
    private static int droppedBytes(ByteBuf batches) {
        int bytes = 0;
        for (int next = batches.readerIndex(); next < batches.writerIndex(); ) {
            RecordBatch batch = RecordBatch.at(batches, next);
            next += batch.sizeInBytes();
            if (isEmpty(batch) && next < batches.writerIndex()) {
                bytes += batch.sizeInBytes();
            }
        }
        return bytes;
    }

    private static boolean isEmpty(RecordBatch batch) {
        return batch.recordCount() == 0;
    }
}
