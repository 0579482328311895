package io.tideline.client;

import io.tideline.protocol.record.RecordBatch;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A consumer's partitions, where its users' threads and its loop meet. Its monitor guards every {@link Cursor}, and is
 * never held while users' code runs. The thread that polls waits on it.
 */
final class Cursors {
    /** What the thread that polls is to decode next. */
    record Portion(Cursor cursor, int version, Fetched fetched, long fromOffset) {}

    /** A cursor as it was when a request about it left. */
    record Asked(Cursor cursor, int version) {
        TopicPartition partition() {
            return cursor.partition;
        }

        /** Ends the request, and returns whether its answer still matters. */
        boolean end() {
            cursor.busy = false;
            return cursor.owned && cursor.version == version;
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(Cursors.class);

    private final ConsumerSettings settings;
    private final Counts counts;
    private final Map<TopicPartition, Cursor> all = new LinkedHashMap<>();
    private final Set<Cursor> ready = new LinkedHashSet<>();
    private final Set<Cursor> moved = new HashSet<>();
    private int term;
    private boolean signalled;

    Cursors(ConsumerSettings settings, Counts counts) {
        this.settings = settings;
        this.counts = counts;
    }

    /** Adds those that are new and returns them, unless all has been lost since {@code grantedTerm}. */
    synchronized Set<TopicPartition> add(Collection<TopicPartition> partitions, int grantedTerm) {
        Set<TopicPartition> added = new TreeSet<>();
        for (TopicPartition partition : grantedTerm == term ? partitions : List.<TopicPartition>of()) {
            if (!all.containsKey(partition)) {
                all.put(partition, new Cursor(partition, Cursor.COMMITTED));
                added.add(partition);
            }
        }
        return Collections.unmodifiableSet(added);
    }

    synchronized void remove(Collection<TopicPartition> partitions) {
        for (TopicPartition partition : partitions) {
            Cursor gone = all.remove(partition);
            if (gone != null) {
                gone.owned = false;
                ready.remove(gone);
                moved.remove(gone);
            }
        }
    }

    /** From now on nothing is returned or committed. The cursors stay until the listener has been told. */
    synchronized void disown() {
        term++;
        all.values().forEach(cursor -> cursor.owned = false);
    }

    synchronized int term() {
        return term;
    }

    synchronized Set<TopicPartition> where(Predicate<Cursor> test) {
        Set<TopicPartition> found = all.values().stream()
                .filter(test)
                .map(cursor -> cursor.partition)
                .collect(Collectors.toCollection(TreeSet::new));
        return Collections.unmodifiableSet(found);
    }

    /** Of the owned partitions for which {@code value} gives one. */
    synchronized Map<TopicPartition, Long> collect(Function<Cursor, @Nullable Long> value) {
        Map<TopicPartition, Long> values = new TreeMap<>();
        for (Cursor cursor : all.values()) {
            Long one = cursor.owned ? value.apply(cursor) : null;
            if (one != null) {
                values.put(cursor.partition, one);
            }
        }
        return Collections.unmodifiableMap(values);
    }

    /** For those that hold the monitor. */
    Collection<Cursor> all() {
        return all.values();
    }

    /** For those that hold the monitor. */
    @Nullable
    Cursor find(TopicPartition partition) {
        return all.get(partition);
    }

    /** Changes all of them or, if one is not assigned, none. */
    synchronized void change(Collection<TopicPartition> partitions, java.util.function.Consumer<Cursor> change) {
        List<Cursor> found = partitions.stream().map(this::require).toList();
        found.forEach(change.andThen(this::onChanged));
    }

    synchronized Cursor require(TopicPartition partition) {
        Cursor cursor = all.get(partition);
        if (cursor == null) {
            throw new IllegalStateException(
                    partition
                            + " is not assigned to this consumer. In a group, partitions come during a poll: see RebalanceListener.");
        }
        return cursor;
    }

    /** For those that hold the monitor. */
    Asked ask(Cursor cursor) {
        cursor.busy = true;
        return new Asked(cursor, cursor.version);
    }

    /** For those that hold the monitor, after whatever may give a cursor a position, records or a failure. */
    void onChanged(Cursor cursor) {
        moved.add(cursor);
        if (cursor.hasNews()) {
            ready.add(cursor);
            signal();
        }
    }

    /** For those that hold the monitor. Follows the reset policy for a cursor that has no position to go on from. */
    void reset(Cursor cursor, String reason, @Nullable Position instead) {
        if (settings.reset() == OffsetReset.FAIL) {
            cursor.failure = new NoPositionException(cursor.partition, reason);
            return;
        }
        if (cursor.position != null) {
            counts.lostPositions.increment();
            LOG.warn("Moving to another offset of {}: {}.", cursor.partition, reason);
        }
        if (instead != null) {
            cursor.moveTo(instead);
        } else {
            cursor.lookUp(settings.reset() == OffsetReset.EARLIEST ? OffsetLookup.EARLIEST : OffsetLookup.LATEST);
        }
    }

    /** A poll has begun, or has returned nothing yet, so the user is done with all that was returned before. */
    synchronized void markPolledPast() {
        moved.forEach(cursor -> cursor.polledPast = cursor.position);
        moved.clear();
    }

    /** Null if no records are ready. With {@code mayThrow}, a cursor's failure is thrown when its turn comes. */
    synchronized @Nullable Portion next(boolean mayThrow) {
        for (Iterator<Cursor> turns = ready.iterator(); turns.hasNext(); ) {
            Cursor cursor = turns.next();
            if (!cursor.hasNews()) {
                turns.remove();
            } else if (!cursor.buffer.isEmpty()) {
                return new Portion(
                        cursor,
                        cursor.version,
                        cursor.buffer.getFirst(),
                        Objects.requireNonNull(cursor.position).offset());
            } else if (mayThrow) {
                throw cursor.takeFailure();
            } else {
                return null;
            }
        }
        return null;
    }

    /** Returns false, and does nothing, if the cursor has been moved, paused or lost meanwhile. */
    synchronized boolean advance(Portion portion, long offset) {
        Cursor cursor = portion.cursor();
        if (cursor.version != portion.version() || !cursor.hasNews()) {
            return false;
        }
        RecordBatch batch = portion.fetched().batch();
        if (offset > portion.fromOffset()) {
            cursor.position = new Position(offset, batch.leaderEpoch());
            cursor.stuck = false;
            moved.add(cursor);
        }
        // Partitions take turns between batches, so that only one batch at a time is held decoded.
        if (offset >= batch.endOffset()) {
            cursor.dropFirst();
            yieldTurn(cursor);
        }
        return true;
    }

    synchronized void onUnreadable(Portion portion) {
        portion.cursor().stuck = portion.cursor().version == portion.version();
        yieldTurn(portion.cursor());
    }

    private void yieldTurn(Cursor cursor) {
        if (ready.remove(cursor)) {
            ready.add(cursor);
        }
    }

    synchronized void skip(TopicPartition partition, long offset) {
        Cursor cursor = all.get(partition);
        if (cursor != null && cursor.position != null && cursor.position.offset() == offset) {
            Position after = new Position(offset + 1, cursor.position.epoch());
            if (cursor.buffer.isEmpty()) {
                cursor.moveTo(after);
                cursor.failures = 0;
            } else {
                cursor.position = after;
                cursor.stuck = false;
                cursor.version++;
            }
            onChanged(cursor);
        }
    }

    synchronized void signal() {
        signalled = true;
        notifyAll();
    }

    /** Returns at the first signal since the last return, or when the time is up. */
    synchronized void await(long nanos) throws InterruptedException {
        long deadline = System.nanoTime() + nanos;
        for (long left = nanos; !signalled && left > 0; left = deadline - System.nanoTime()) {
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
        signalled = false;
    }
}
