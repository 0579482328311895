package io.tideline.log.store;

import io.tideline.log.disk.DiskProgress;
import io.tideline.log.store.TailBatch.Stage;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Keeps the recent batches of all logs in memory, within one bound. The newer half is left alone. What is older is sent
 * to its segment, and dropped once it is there and the cache is three quarters full. That waits for the disk alone,
 * never for a follower or the high watermark. Owned by the event loop.
 */
final class TailCache {
    /** About what a batch takes on the heap. */
    private static final int BATCH_HEAP_BYTES = 400;

    private final long capacityBytes;

    /** Added to the size of each batch, so that a cache full of tiny ones fits in its heap. */
    private final long overheadBytes;

    private final DiskProgress progress;
    private final Queue<TailBatch> newer = new ArrayDeque<>();
    private final Queue<TailBatch> older = new ArrayDeque<>();
    private final Queue<Runnable> waitingForRoom = new ArrayDeque<>();
    private long newerBytes;
    private long olderBytes;

    TailCache(long capacityBytes, long heapBytes, DiskProgress progress) {
        this.overheadBytes = capacityBytes * BATCH_HEAP_BYTES / heapBytes;
        this.progress = progress;
        this.capacityBytes = capacityBytes;
    }

    long sizeBytes() {
        return newerBytes + olderBytes;
    }

    void add(TailBatch batch) {
        newer.add(batch);
        newerBytes += costOf(batch);
    }

    void whenRoom(Runnable task) {
        if (waitingForRoom.isEmpty() && sizeBytes() < capacityBytes) {
            task.run();
        } else {
            waitingForRoom.add(task);
            progress.setWritersWait(true);
        }
    }

    /** To be called whenever batches have reached a further stage. */
    void makeRoom() {
        while (newerBytes > capacityBytes / 2 && newer.element().stage != Stage.APPENDED) {
            TailBatch batch = newer.remove();
            newerBytes -= costOf(batch);
            older.add(batch);
            olderBytes += costOf(batch);
            if (batch.stage == Stage.JOURNALED) {
                batch.log.writeSegments();
            }
        }
        while (sizeBytes() > capacityBytes / 4 * 3 && !older.isEmpty() && older.element().stage == Stage.IN_SEGMENT) {
            TailBatch batch = older.remove();
            olderBytes -= costOf(batch);
            batch.log.forget(batch);
            batch.bytes.release();
        }
        while (sizeBytes() < capacityBytes && !waitingForRoom.isEmpty()) {
            waitingForRoom.remove().run();
        }
        progress.setWritersWait(!waitingForRoom.isEmpty());
    }

    void releaseAll() {
        older.forEach(batch -> batch.bytes.release());
        newer.forEach(batch -> batch.bytes.release());
        older.clear();
        newer.clear();
        olderBytes = 0;
        newerBytes = 0;
    }

    private long costOf(TailBatch batch) {
        return batch.bytes.readableBytes() + overheadBytes;
    }
}
