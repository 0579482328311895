package io.tideline.log.store;

import io.netty.buffer.ByteBuf;
import io.tideline.log.segment.PlacedBatch;
import io.tideline.protocol.record.RecordBatch;

/**
 * A batch in memory, and how far it is on its way to disk. Disk threads borrow its bytes, which stay until it is in its
 * segment.
 */
final class TailBatch {
    enum Stage {
        APPENDED,
        JOURNALED,
        BEING_WRITTEN,
        IN_SEGMENT
    }

    final ReplicaLog log;
    final PlacedBatch placed;
    final ByteBuf bytes;
    Stage stage = Stage.APPENDED;

    TailBatch(ReplicaLog log, PlacedBatch placed, ByteBuf bytes) {
        this.log = log;
        this.placed = placed;
        this.bytes = bytes;
    }

    RecordBatch batch() {
        return placed.batch();
    }
}
