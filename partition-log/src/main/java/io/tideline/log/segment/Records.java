package io.tideline.log.segment;

import io.netty.buffer.ByteBuf;
import io.tideline.protocol.record.RecordBatch;
import java.util.Set;

/**
 * Whole batches read from a log, possibly none, and the offset that follows them. The reader releases the bytes.
 *
 * @param abortedBatches by their base offsets, if the read asked for them. It is complete below the stable offset as
 *     that was then.
 */
public record Records(ByteBuf bytes, long endOffset, Set<Long> abortedBatches) {
    public Records(ByteBuf bytes, long endOffset) {
        this(bytes, endOffset, Set.of());
    }

    public boolean isAborted(RecordBatch batch) {
        return abortedBatches.contains(batch.baseOffset());
    }
}
