package io.tideline.log.store;

import io.tideline.log.disk.DiskWorker;
import java.nio.ByteBuffer;

/** A thread that reads and writes segment files, and its staging buffer. */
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
