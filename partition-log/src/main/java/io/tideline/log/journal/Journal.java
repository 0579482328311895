package io.tideline.log.journal;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.tideline.log.disk.DiskProgress;
import io.tideline.log.disk.DiskWorker;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.ThreadOwner;
import io.tideline.protocol.metrics.LatencyBuckets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Group commit: one write is under way at a time, and everything that arrives meanwhile shares the next. Callbacks run
 * in the order in which they were queued, and never inside the call that queued them. Owned by the event loop.
 */
public final class Journal {
    /** Keeps one sync short, unless a single entry is larger. */
    private static final int MAX_FRAME_BYTES = 8 << 20;

    /** Implemented by the store that the journal belongs to. */
    public interface Listener {
        /** The callbacks of one write have all run. */
        void onSynced();

        /**
         * Half a journal has been queued since the last {@link #mark}. The listener must start a checkpoint, and so
         * call {@link #mark}, before it returns.
         */
        void onHalfFull();
    }

    private sealed interface Queued {}

    private record Write(JournalEntry entry, Runnable onDurable) implements Queued {}

    private record Barrier(Runnable onDurable) implements Queued {}

    private record Mark(Consumer<JournalPosition> onReached) implements Queued {}

    private final ThreadOwner owner = new ThreadOwner("the journal");
    private final JournalFile file;
    private final DiskWorker worker;
    private final Executor loop;
    private final Listener listener;
    private final DiskProgress progress;
    private final MeterRegistry meters;
    private final Timer syncTime;
    private final Counter bytesWritten;

    private final Queue<Queued> queue = new ArrayDeque<>();
    private JournalPosition end;
    private long releasedOffset;
    private long bytesSinceMark;
    private boolean busy;

    public Journal(
            JournalFile file,
            JournalPosition start,
            DiskWorker worker,
            Executor loop,
            Listener listener,
            DiskProgress progress,
            MeterRegistry meters) {
        this.file = file;
        this.end = start;
        this.releasedOffset = start.offset();
        this.worker = worker;
        this.loop = loop;
        this.listener = listener;
        this.progress = progress;
        this.meters = meters;
        this.syncTime = Timer.builder("tideline.journal.sync")
                .description("Time to write and sync one frame of the journal")
                .serviceLevelObjectives(LatencyBuckets.latency())
                .register(meters);
        this.bytesWritten = Counter.builder("tideline.journal.written.bytes")
                .description("Bytes written to the journal, with padding")
                .register(meters);
    }

    /**
     * Queues an entry, whose buffers must stay as they are until {@code onDurable} has run. Its change must already
     * have been made in memory, because a checkpoint may be captured before this returns.
     */
    public void append(JournalEntry entry, Runnable onDurable) {
        // With a mark every half journal, this bound lets whatever lies between two marks fit, so a full journal
        // always has a checkpoint under way that will free it.
        Invariant.check(entry.sizeInBytes() <= file.capacity() / 16 * 7, "an entry is too large for the journal");
        enqueue(new Write(entry, onDurable));
        countTowardsMark(entry.sizeInBytes());
    }

    /** Calls back once everything queued so far is durable. */
    public void whenDurable(Runnable onDurable) {
        enqueue(new Barrier(onDurable));
    }

    /** Like {@link #whenDurable}, and also ends the frame there, so that a replay can start from the position. */
    public void mark(Consumer<JournalPosition> onReached) {
        bytesSinceMark = 0;
        enqueue(new Mark(onReached));
    }

    /** Lets everything before a marked position be overwritten. */
    public void release(JournalPosition upTo) {
        owner.check();
        Invariant.check(upTo.offset() >= releasedOffset, "the journal was released out of order");
        Invariant.check(upTo.offset() <= end.offset(), "the journal was released past what is durable");
        releasedOffset = upTo.offset();
        wake();
    }

    private void enqueue(Queued item) {
        owner.check();
        queue.add(item);
        wake();
    }

    /** Starts after the loop's current work, so that all the batches of one request share a frame. */
    private void wake() {
        if (!busy && !queue.isEmpty()) {
            busy = true;
            loop.execute(this::writeNextFrame);
        }
        progress.setJournalWaits(busy);
    }

    private void countTowardsMark(long bytes) {
        bytesSinceMark += bytes;
        if (bytesSinceMark >= file.capacity() / 2) {
            listener.onHalfFull();
        }
    }

    private void writeNextFrame() {
        owner.check();
        List<Queued> items = new ArrayList<>();
        List<JournalEntry> entries = new ArrayList<>();
        int entryBytes = takeFrame(items, entries);
        if (items.isEmpty()) {
            busy = false;
        } else if (entries.isEmpty()) {
            complete(items, end);
        } else {
            long frameBytes = JournalFile.frameBytes(entryBytes);
            Invariant.check(
                    end.offset() + frameBytes <= releasedOffset + file.capacity(),
                    "a frame would overwrite entries that no checkpoint covers");
            JournalPosition at = end;
            progress.stepJournal();
            worker.require(
                    () -> {
                        Timer.Sample started = Timer.start(meters);
                        JournalPosition after = file.write(at, entries, entryBytes);
                        started.stop(syncTime);
                        return after;
                    },
                    after -> {
                        progress.stepJournal();
                        Invariant.check(end.equals(at), "two frames of the journal were written at once");
                        complete(items, after);
                    });
            bytesWritten.increment((double) frameBytes);
            countTowardsMark(frameBytes - entryBytes);
        }
    }

    /** Takes what fits from the queue, up to and including the first mark, and returns the size of its entries. */
    private int takeFrame(List<Queued> items, List<JournalEntry> entries) {
        long roomBytes = releasedOffset + file.capacity() - end.offset();
        int entryBytes = 0;
        for (Queued next = queue.peek(); next != null; next = queue.peek()) {
            if (next instanceof Write write) {
                int withNext = entryBytes + write.entry().sizeInBytes();
                if (JournalFile.frameBytes(withNext) > roomBytes || (withNext > MAX_FRAME_BYTES && entryBytes > 0)) {
                    break;
                }
                entries.add(write.entry());
                entryBytes = withNext;
            }
            items.add(queue.remove());
            if (next instanceof Mark) {
                break;
            }
        }
        return entryBytes;
    }

    private void complete(List<Queued> items, JournalPosition after) {
        owner.check();
        end = after;
        for (Queued item : items) {
            if (item instanceof Write write) {
                write.onDurable().run();
            } else if (item instanceof Barrier barrier) {
                barrier.onDurable().run();
            } else if (item instanceof Mark mark) {
                mark.onReached().accept(after);
            }
        }
        listener.onSynced();
        busy = false;
        wake();
    }
}
