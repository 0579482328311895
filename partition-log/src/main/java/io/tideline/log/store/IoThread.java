package io.tideline.log.store;

import io.tideline.log.disk.DiskWorker;
import java.nio.ByteBuffer;

/** A disk thread for segments, and the memory through which it writes them. */
public final class IoThread {

    final DiskWorker worker;
    final ByteBuffer staging;

    IoThread(DiskWorker worker, StoreConfig config) {
        this.staging = config.newStaging();
        this.worker = worker;
    }

    public DiskWorker worker() {
        return worker;
    }
}
