package io.tideline.log.store;

import io.tideline.log.disk.Blocks;
import io.tideline.log.disk.DiskWorker;
import java.nio.ByteBuffer;

/** A disk thread for segments, and the memory through which it writes them. */
final class Lane {
    /** Holds a full segment write together with the partial block before it and the batch that filled it. */
    static final int STAGING_BYTES = 2 << 20;

    final DiskWorker worker;
    final ByteBuffer staging = Blocks.allocate(STAGING_BYTES);

    Lane(DiskWorker worker) {
        this.worker = worker;
    }
}
