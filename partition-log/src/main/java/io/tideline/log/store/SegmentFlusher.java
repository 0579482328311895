package io.tideline.log.store;

import io.tideline.log.segment.PlacedBatch;
import io.tideline.log.segment.Segment;
import io.tideline.log.segment.Truncation;
import io.tideline.log.store.TailBatch.Stage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Passes one log's changes, once the journal has synced them, to the I/O thread that writes its segment files. Batches
 * are gathered into large writes. That thread runs its tasks in order, so a read finds all that was flushed before it.
 * Owned by the event loop.
 */
final class SegmentFlusher {
    private final LogStore store;
    private final ReplicaFiles files;
    private final IoThread ioThread;
    private final Runnable onFlush;
    /** Durable in the journal, and not yet given to the I/O thread. */
    private List<TailBatch> journaled = new ArrayList<>();

    private long journaledBytes;
    /** The last segment as far as the I/O thread has been told to write it, and so as far as it can read it. */
    private Segment written;

    /** @param onFlush is run whenever batches have been given to the I/O thread */
    SegmentFlusher(LogStore store, ReplicaFiles files, IoThread ioThread, Segment last, Runnable onFlush) {
        this.store = store;
        this.files = files;
        this.ioThread = ioThread;
        this.written = last;
        this.onFlush = onFlush;
    }

    /** Takes the next batch that the journal has synced. */
    void add(TailBatch batch) {
        batch.stage = Stage.JOURNALED;
        journaled.add(batch);
        journaledBytes += batch.bytes.readableBytes();
        if (journaledBytes >= store.config().segmentWriteBytes()) {
            flush();
        }
    }

    boolean isFlushed() {
        return journaled.isEmpty();
    }

    /** Hands every journalled batch to the I/O thread. It syncs nothing: a checkpoint does that. */
    void flush() {
        if (journaled.isEmpty()) {
            return;
        }
        List<TailBatch> batches = takeJournaled(Stage.BEING_WRITTEN);
        List<PlacedBatch> placed = batches.stream().map(batch -> batch.placed).toList();
        written = placed.get(placed.size() - 1).after();
        ioThread.worker.require(() -> files.writer().append(placed, ioThread.staging), () -> {
            batches.forEach(batch -> batch.stage = Stage.IN_SEGMENT);
            store.tail().makeRoom();
        });
        onFlush.run();
    }

    /** The base offset of the last segment that has a file, or will have one before the next read. */
    long lastBaseOffset() {
        return written.baseOffset();
    }

    /** The part of a segment that has been flushed. */
    Segment readable(Segment segment) {
        return segment.baseOffset() == written.baseOffset() ? written : segment;
    }

    /** For a truncation, reset or swap that has given the log another last segment. */
    void continueFrom(Segment last) {
        written = last;
    }

    void truncate(Truncation truncation) {
        ioThread.worker.require(() -> files.writer().truncate(truncation), () -> {});
    }

    void repair(Segment before, ByteBuffer batches, Runnable then) {
        Segment last = written;
        ioThread.worker.require(() -> files.writer().repair(before, batches, last), then);
    }

    /** Deletes the files of segments that have left the log. */
    void drop(List<Segment> dropped) {
        if (!dropped.isEmpty()) {
            // First, or a batch that still waits would bring its file back.
            flush();
            ioThread.worker.require(() -> files.writer().drop(dropped), () -> {});
        }
    }

    /** Deletes every segment's files, for a log that has been reset. */
    void clear() {
        ioThread.worker.require(() -> files.writer().clear(), () -> {});
    }

    /** Deletes the log's folder, and lets the tail cache drop the batches that were never written. */
    void deleteFolder() {
        takeJournaled(Stage.IN_SEGMENT);
        ioThread.worker.require(() -> files.writer().delete(), () -> {});
    }

    private List<TailBatch> takeJournaled(Stage next) {
        List<TailBatch> batches = journaled;
        journaled = new ArrayList<>();
        journaledBytes = 0;
        batches.forEach(batch -> batch.stage = next);
        return batches;
    }
}
