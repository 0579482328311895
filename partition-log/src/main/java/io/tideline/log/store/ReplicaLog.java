package io.tideline.log.store;

import io.netty.buffer.ByteBuf;
import io.tideline.log.aborts.AbortIndexDamage;
import io.tideline.log.aborts.AbortReader;
import io.tideline.log.disk.Blocks;
import io.tideline.log.format.Stored;
import io.tideline.log.journal.JournalEntry;
import io.tideline.log.segment.ReadRange;
import io.tideline.log.segment.Records;
import io.tideline.log.segment.Segment;
import io.tideline.log.segment.SegmentDamage;
import io.tideline.log.segment.SegmentReader;
import io.tideline.log.segment.Truncation;
import io.tideline.log.state.CompactionState;
import io.tideline.log.state.LogBounds;
import io.tideline.log.state.LogState;
import io.tideline.log.state.LogView;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.TimestampedOffset;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * One replica's log. A change is made in memory at once, goes to the journal, and reaches the replica's own files only
 * after the journal has synced it. This class makes the changes and tracks what is durable, {@link SegmentFlusher}
 * passes them on to the files, and {@link ReplicaReads} serves reads. Owned by the event loop, where all callbacks run,
 * never inside the call that asked.
 */
public final class ReplicaLog {
    private final ReplicaTraffic traffic = new ReplicaTraffic();

    private final LogStore store;
    private final ReplicaFiles files;
    private final IoThread ioThread;
    private final LogState state;
    private final RecentBatches recent;
    private final ReplicaAborts aborts;
    private final ReplicaProducers producers;

    private final SegmentFlusher flusher;
    private final ReplicaReads reads;

    private long durableEnd;
    private LogBounds durableBounds;

    /** The segments below this are closed and wholly in a checkpoint, so no replay will touch their files. */
    private long checkpointedEnd;

    private int revision;
    private boolean deleted;
    private Runnable onDurable = () -> {};
    private Runnable onBounds = () -> {};

    ReplicaLog(LogStore store, ReplicaFiles files, IoThread ioThread, LogState state) {
        this.store = store;
        this.files = files;
        this.ioThread = ioThread;
        this.state = state;
        this.recent = new RecentBatches(store.allocator());
        this.aborts = new ReplicaAborts(files, ioThread, state, recent);
        this.producers = new ReplicaProducers(this, state, store.producerBudget());
        this.flusher = new SegmentFlusher(store, files, ioThread, state.lastSegment(), this::writeAborts);
        this.reads = new ReplicaReads(this, state, recent, aborts, flusher);
        this.durableEnd = state.endOffset();
        this.durableBounds = state.bounds();
        this.checkpointedEnd = state.lastSegment().baseOffset();
    }

    public ReplicaName name() {
        return files.name();
    }

    public ReplicaTraffic traffic() {
        return traffic;
    }

    public long sizeBytes() {
        return state().segmentsBelow(Long.MAX_VALUE).stream()
                .mapToLong(Segment::sizeBytes)
                .sum();
    }

    public LogView state() {
        return state;
    }

    public ReplicaProducers producers() {
        return producers;
    }

    /** Every record below this offset would survive a power cut. */
    public long durableEnd() {
        return durableEnd;
    }

    /** Sets the listener that is told, once for each sync of the journal, that {@link #durableEnd} has moved. */
    public void onDurable(Runnable listener) {
        onDurable = listener;
    }

    /**
     * The bounds that would survive a power cut. The cleaned offset would survive the loss of the journal too, since
     * other replicas rely on it to drop tombstones.
     */
    public LogBounds durableBounds() {
        return durableBounds;
    }

    /** Sets the listener that is told when {@link #durableBounds} have changed. */
    public void onBounds(Runnable listener) {
        onBounds = listener;
    }

    /** Only segments that end by this offset may be rewritten. */
    public long checkpointedEnd() {
        return checkpointedEnd;
    }

    /**
     * A counter that invalidates background work. It changes with a truncation, reset, rebuilt segment or deletion, and
     * not with appends or cleaning.
     */
    public int revision() {
        return revision;
    }

    /** Whether background work that began at a revision may still change the log. */
    public boolean isAt(int earlier) {
        return revision == earlier && !store.isStopping();
    }

    /** A reader that any one thread may use. */
    public SegmentReader reader() {
        return new SegmentReader(files.folder(), state.epochs(), store.allocator());
    }

    /** A snapshot of the aborted transactions, which any one thread may use. */
    public AbortReader abortReader() {
        return state.aborts().snapshot(files.folder());
    }

    /** Calls back once every change made so far is durable. */
    public void whenDurable(Runnable then) {
        store.journal().whenDurable(then);
    }

    /** Appends a copy of a batch that already carries its offset and leader epoch. */
    public void append(RecordBatch source, SegmentLimits limits) {
        append(source, limits, store.stampMillis());
    }

    /** The same for a batch that a leader wrote no later than {@code writtenMillis}, from which its age counts. */
    public void append(RecordBatch source, SegmentLimits limits, long writtenMillis) {
        store.checkOwner();
        int size = source.sizeInBytes();
        // A copy, because a slice would keep its whole network frame alive, unseen by the tail's bound.
        ByteBuf bytes = store.allocator().directBuffer(size, size).writeBytes(source.bytes());
        RecordBatch batch = RecordBatch.at(bytes, 0);

        boolean startsSegment = !limits.hasRoomIn(state.lastSegment(), size, writtenMillis);
        TailBatch appended = new TailBatch(this, state.append(batch, startsSegment, writtenMillis), bytes);
        recent.add(appended);
        store.tail().add(appended);
        store.change(
                this,
                JournalEntries.append(id(), batch, startsSegment, state.highWatermark(), writtenMillis),
                () -> onJournaled(appended));
        producers.spiller().review();
    }

    public void advanceHighWatermark(long offset) {
        store.checkOwner();
        Invariant.check(offset <= durableEnd, "the high watermark is past the durable end");
        state.advanceHighWatermark(offset);
        store.onChanged(this);
    }

    /**
     * The first half of a truncation, which changes nothing and can be abandoned. Nothing may be appended between it
     * and {@link #truncate}. It waits out every append under way, so no sync from before the truncation can report
     * after it.
     */
    public void planTruncation(long offset, Consumer<Truncation> then, Consumer<IOException> otherwise) {
        int asked = revision;
        Consumer<Truncation> ifCurrent = truncation -> {
            if (revision == asked) {
                then.accept(truncation);
            } else {
                otherwise.accept(outdated());
            }
        };
        whenDurable(() -> {
            if (revision != asked || offset < state.highWatermark()) {
                otherwise.accept(outdated());
            } else {
                reads.findTruncation(offset, ifCurrent, otherwise);
            }
        });
    }

    public void truncate(Truncation truncation) {
        store.checkOwner();
        Invariant.check(durableEnd == state.endOffset() && flusher.isFlushed(), "an append overtook a truncation");
        Invariant.check(
                truncation.partialBlock().size() == truncation.kept().sizeBytes() % Blocks.BYTES,
                "a truncation lacks its segment's last block");
        revision++;
        checkpointedEnd = Math.min(checkpointedEnd, truncation.kept().baseOffset());
        state.truncate(truncation);
        recent.truncate(truncation.endOffset());
        durableEnd = truncation.endOffset();
        flusher.continueFrom(truncation.kept());
        store.change(this, JournalEntries.truncate(id(), truncation), () -> flusher.truncate(truncation));
        producers.spiller().review();
        if (truncation.endOffset() == state.startOffset() && state.firstStoredOffset() < truncation.endOffset()) {
            // Only deleted records are left.
            trimTo(state.startOffset(), state.bounds().purgeFloor());
        }
    }

    /** Drops every record, and goes on as {@code empty}. Like a truncation, it needs all appends to be durable. */
    public void reset(Stored.Log empty) {
        store.checkOwner();
        Invariant.check(durableEnd == state.endOffset(), "an append overtook a reset");
        revision++;
        // A checkpoint that is under way expects these batches in the segment files.
        flusher.flush();
        recent.dropBelow(Long.MAX_VALUE);
        producers.spiller().retiring(() -> state.reset(empty));
        durableEnd = state.endOffset();
        flusher.continueFrom(state.lastSegment());
        checkpointedEnd = 0;
        changeBounds(JournalEntries.reset(id(), empty), flusher::clear);
        producers.spiller().review();
    }

    /** Closes the last segment, if it has a batch. */
    public void roll() {
        store.checkOwner();
        if (state.lastSegment().sizeBytes() > 0) {
            state.roll();
            store.change(this, JournalEntries.roll(id()), () -> {});
        }
    }

    /** Raises the log's start, which deletes the segments below it, and its purge floor. Neither ever falls. */
    public void advanceLogStartOffset(long startOffset, long purgeFloor) {
        store.checkOwner();
        LogBounds now = state.bounds();
        if (startOffset > now.startOffset() || purgeFloor > now.purgeFloor()) {
            Invariant.check(startOffset <= state.highWatermark(), "the log's start would pass the high watermark");
            trimTo(Math.max(startOffset, now.startOffset()), Math.max(purgeFloor, now.purgeFloor()));
        }
    }

    /**
     * Gives the current time, from a trusted clock, to whatever was stored without one. It is not journalled: after a
     * crash it is done again, with a later time.
     */
    public void fillUnknownTimes(long nowMillis) {
        if (state.fillUnknownTimes(nowMillis)) {
            store.onChanged(this);
        }
    }

    /** Adds {@code lagMillis} to the stored times that may come from a clock that was that far behind. */
    public void shiftTimesForward(long nowMillis, long lagMillis) {
        state.retime(millis -> millis > 0 && millis <= nowMillis - lagMillis ? millis + lagMillis : millis);
        store.onChanged(this);
    }

    /** Records a pass of compaction, all of whose segments have been swapped in. */
    public void setCleaned(CompactionState cleaned) {
        store.checkOwner();
        state.setCleaned(cleaned);
        store.change(this, JournalEntries.cleaned(id(), cleaned), aborts.deletionOfSpent());
    }

    /** Whether an offset below the log's end is read with {@link #readMemory}, and not with {@link #readDisk}. */
    public boolean isInMemory(long offset) {
        return reads.isInMemory(offset);
    }

    public Records readMemory(ReadRange range) {
        return reads.readMemory(range);
    }

    /** Reads from one segment, so it may stop short of both of the range's limits. */
    public void readDisk(ReadRange range, Consumer<Records> then, Consumer<IOException> otherwise) {
        reads.readDisk(range, then, otherwise);
    }

    /** Finds the first committed record whose timestamp is {@code timestamp} or later. */
    public void findByTime(
            long timestamp, Consumer<Optional<TimestampedOffset>> then, Consumer<IOException> otherwise) {
        reads.findByTime(timestamp, then, otherwise);
    }

    /** Finds the committed record with the greatest timestamp. */
    public void findLatestByTime(Consumer<Optional<TimestampedOffset>> then, Consumer<IOException> otherwise) {
        reads.findLatestByTime(then, otherwise);
    }

    /** As {@link SegmentReader#maxTimestampBefore}, for a committed offset. */
    public void findMaxTimestampBefore(long offset, Consumer<Long> then, Consumer<IOException> otherwise) {
        reads.findMaxTimestampBefore(offset, then, otherwise);
    }

    /** Schedules the verification of a segment in which a read has failed at an offset. */
    public void suspect(long baseOffset, long offset) {
        store.suspect(new SegmentVerification(this, baseOffset, OptionalLong.of(offset)));
    }

    /** Returns whether a read failed because of a damaged file, and if so starts its verification or rebuild. */
    public boolean suspect(IOException failure) {
        if (failure instanceof SegmentDamage damage) {
            suspect(damage.baseOffset(), damage.offset());
        } else if (failure instanceof AbortIndexDamage damage && !deleted) {
            aborts.rebuild(this, reads, damage);
        }
        return failure instanceof SegmentDamage || failure instanceof AbortIndexDamage;
    }

    public void suspectAll() {
        state.segmentsBelow(state.endOffset()).forEach(segment -> suspect(segment.baseOffset(), segment.baseOffset()));
    }

    Stream<SegmentVerification> routineVerifications() {
        return state.segmentsBelow(state.endOffset()).stream()
                .map(segment -> new SegmentVerification(this, segment.baseOffset(), OptionalLong.empty()));
    }

    /** A segment as far as the I/O thread can read it, if there is any of it. */
    Optional<Segment> onDisk(long baseOffset) {
        return segmentAt(baseOffset)
                .filter(segment -> baseOffset <= flusher.lastBaseOffset())
                .map(flusher::readable)
                .filter(segment -> segment.sizeBytes() > 0);
    }

    Optional<Segment> segmentAt(long baseOffset) {
        if (deleted || baseOffset < state.firstStoredOffset() || baseOffset >= state.endOffset()) {
            return Optional.empty();
        }
        return Optional.of(state.segmentHolding(baseOffset)).filter(segment -> segment.baseOffset() == baseOffset);
    }

    /** Replaces the segments from an offset to the end of {@code replacement}, whose files are in place and synced. */
    void swap(long fromOffset, Segment replacement, boolean dirty) {
        store.checkOwner();
        revision += dirty ? 1 : 0;
        List<Segment> dropped = state.swap(fromOffset, replacement, dirty);
        recent.dropBelow(replacement.endOffset());
        if (flusher.lastBaseOffset() < replacement.endOffset()) {
            flusher.continueFrom(replacement);
        }
        changeBounds(JournalEntries.swap(id(), fromOffset, replacement, dirty), () -> flusher.drop(dropped));
    }

    /** Returns what to run when a checkpoint of the log as it is now is complete. */
    Runnable onCaptured() {
        int captured = revision;
        long closedEnd = state.lastSegment().baseOffset();
        long cleanedOffset = state.cleaned().offset();
        Runnable deleteRetiredProducers = producers.spiller().onCaptured();
        return () -> {
            deleteRetiredProducers.run();
            if (revision == captured) {
                checkpointedEnd = closedEnd;
                setDurableBounds(new LogBounds(durableBounds.startOffset(), cleanedOffset, durableBounds.purgeFloor()));
            }
        };
    }

    LogStore store() {
        return store;
    }

    void repair(Segment before, ByteBuffer batches, Runnable then) {
        flusher.repair(before, batches, then);
    }

    void onDeleted() {
        deleted = true;
        revision++;
        producers.spiller().onDeleted();
    }

    boolean isDeleted() {
        return deleted;
    }

    /** Has the next checkpoint include a change that is not journalled. */
    void onChanged() {
        if (!deleted) {
            store.onChanged(this);
        }
    }

    long id() {
        return files.id();
    }

    ReplicaFiles files() {
        return files;
    }

    IoThread ioThread() {
        return ioThread;
    }

    Stored.Log capture() {
        aborts.write();
        return state.toStored();
    }

    void announceDurableEnd() {
        onDurable.run();
    }

    void forget(TailBatch batch) {
        recent.remove(batch);
        aborts.release();
    }

    /** Hands every journalled batch to the I/O thread, whose later reads will find it in the files. */
    void writeSegments() {
        flusher.flush();
    }

    /** To be called when the log's deletion is durable. */
    void deleteFiles() {
        flusher.deleteFolder();
    }

    private void writeAborts() {
        if (!deleted) {
            aborts.write();
        }
    }

    private void trimTo(long startOffset, long purgeFloor) {
        List<Segment> dropped = state.advanceLogStartOffset(startOffset, purgeFloor);
        recent.dropBelow(state.firstStoredOffset());
        Runnable deleteSpentAborts = aborts.deletionOfSpent();
        changeBounds(JournalEntries.trim(id(), state.bounds()), () -> {
            flusher.drop(dropped);
            deleteSpentAborts.run();
        });
    }

    private IOException outdated() {
        return new IOException(name() + " has changed meanwhile");
    }

    private void changeBounds(JournalEntry entry, Runnable whenDurable) {
        LogBounds bounds = state.bounds();
        store.change(this, entry, () -> {
            whenDurable.run();
            setDurableBounds(new LogBounds(
                    bounds.startOffset(),
                    Math.min(bounds.cleanedOffset(), durableBounds.cleanedOffset()),
                    bounds.purgeFloor()));
        });
    }

    private void setDurableBounds(LogBounds bounds) {
        if (!bounds.equals(durableBounds)) {
            durableBounds = bounds;
            onBounds.run();
        }
    }

    private void onJournaled(TailBatch batch) {
        Invariant.check(batch.batch().baseOffset() == durableEnd, "batches became durable out of order");
        durableEnd = batch.batch().endOffset();
        store.onDurableEndMoved(this);
        flusher.add(batch);
    }
}
