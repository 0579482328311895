package io.tideline.client.internal.consumer;

import io.tideline.client.NoPositionException;
import io.tideline.client.OffsetReset;
import io.tideline.client.TopicPartition;
import io.tideline.client.internal.ClientCounters;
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
 * A consumer's partitions, where its users' threads and its loop meet. Its monitor guards every {@link FetchCursor}, and is
 * never held while users' code runs. The thread that polls waits on it.
 */
final class FetchCursors {
    /** What the thread that polls is to decode next. */
    record NextBatch(FetchCursor cursor, int version, FetchedBatch fetched, long fromOffset) {}

    /** A cursor with a request in flight, and its version when that was sent. */
    record InFlight(FetchCursor cursor, int version) {
        TopicPartition partition() {
            return cursor.partition;
        }

        /** Ends the request, and returns whether its answer still matters. */
        boolean end() {
            cursor.busy = false;
            return cursor.owned && cursor.version == version;
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(FetchCursors.class);

    private final ConsumerSettings settings;
    private final ClientCounters counters;
    private final Map<TopicPartition, FetchCursor> all = new LinkedHashMap<>();
    private final Set<FetchCursor> ready = new LinkedHashSet<>();
    private final Set<FetchCursor> moved = new HashSet<>();
    private int term;
    private boolean signalled;

    FetchCursors(ConsumerSettings settings, ClientCounters counters) {
        this.settings = settings;
        this.counters = counters;
    }

    /**
     * Adds those that are new and returns them, unless the member has lost its partitions since {@code grantedTerm}.
     */
    synchronized Set<TopicPartition> add(Collection<TopicPartition> partitions, int grantedTerm) {
        Set<TopicPartition> added = new TreeSet<>();
        for (TopicPartition partition : grantedTerm == term ? partitions : List.<TopicPartition>of()) {
            if (!all.containsKey(partition)) {
                all.put(partition, new FetchCursor(partition, FetchCursor.COMMITTED));
                added.add(partition);
            }
        }
        return Collections.unmodifiableSet(added);
    }

    synchronized void remove(Collection<TopicPartition> partitions) {
        for (TopicPartition partition : partitions) {
            FetchCursor gone = all.remove(partition);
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

    synchronized Set<TopicPartition> where(Predicate<FetchCursor> test) {
        Set<TopicPartition> found = all.values().stream()
                .filter(test)
                .map(cursor -> cursor.partition)
                .collect(Collectors.toCollection(TreeSet::new));
        return Collections.unmodifiableSet(found);
    }

    /** Of the owned partitions for which {@code value} gives one. */
    synchronized Map<TopicPartition, Long> collect(Function<FetchCursor, @Nullable Long> value) {
        Map<TopicPartition, Long> values = new TreeMap<>();
        for (FetchCursor cursor : all.values()) {
            Long one = cursor.owned ? value.apply(cursor) : null;
            if (one != null) {
                values.put(cursor.partition, one);
            }
        }
        return Collections.unmodifiableMap(values);
    }

    /** For those that hold the monitor. */
    Collection<FetchCursor> all() {
        return all.values();
    }

    /** For those that hold the monitor. */
    @Nullable
    FetchCursor find(TopicPartition partition) {
        return all.get(partition);
    }

    /** Changes all of them or, if one is not assigned, none. */
    synchronized void change(Collection<TopicPartition> partitions, java.util.function.Consumer<FetchCursor> change) {
        List<FetchCursor> found = partitions.stream().map(this::require).toList();
        found.forEach(change.andThen(this::onChanged));
    }

    synchronized FetchCursor require(TopicPartition partition) {
        FetchCursor cursor = all.get(partition);
        if (cursor == null) {
            throw new IllegalStateException(
                    partition
                            + " is not assigned to this consumer. In a group, partitions come during a poll: see RebalanceListener.");
        }
        return cursor;
    }

    /** For those that hold the monitor. */
    InFlight beginRequest(FetchCursor cursor) {
        cursor.busy = true;
        return new InFlight(cursor, cursor.version);
    }

    /** For those that hold the monitor, after whatever may give a cursor a position, records or a failure. */
    void onChanged(FetchCursor cursor) {
        moved.add(cursor);
        if (cursor.hasRecordsOrFailure()) {
            ready.add(cursor);
            signal();
        }
    }

    /** For those that hold the monitor. Follows the reset policy for a cursor that has no position to go on from. */
    void reset(FetchCursor cursor, String reason, @Nullable FetchPosition instead) {
        if (settings.reset() == OffsetReset.FAIL) {
            cursor.failure = new NoPositionException(cursor.partition, reason);
            return;
        }
        if (cursor.position != null) {
            counters.lostPositions.increment();
            LOG.warn("Moving to another offset of {}: {}.", cursor.partition, reason);
        }
        if (instead != null) {
            cursor.moveTo(instead);
        } else {
            cursor.lookUp(
                    settings.reset() == OffsetReset.EARLIEST ? ListOffsetsClient.EARLIEST : ListOffsetsClient.LATEST);
        }
    }

    /** A poll has begun, or has returned nothing yet, so the user is done with all that was returned before. */
    synchronized void markPolledPast() {
        moved.forEach(cursor -> cursor.polledPast = cursor.position);
        moved.clear();
    }

    /** Null if no records are ready. With {@code mayThrow}, a cursor's failure is thrown when its turn comes. */
    synchronized @Nullable NextBatch next(boolean mayThrow) {
        for (Iterator<FetchCursor> turns = ready.iterator(); turns.hasNext(); ) {
            FetchCursor cursor = turns.next();
            if (!cursor.hasRecordsOrFailure()) {
                turns.remove();
            } else if (!cursor.buffer.isEmpty()) {
                return new NextBatch(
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
    synchronized boolean advance(NextBatch nextBatch, long offset) {
        FetchCursor cursor = nextBatch.cursor();
        if (cursor.version != nextBatch.version() || !cursor.hasRecordsOrFailure()) {
            return false;
        }
        RecordBatch batch = nextBatch.fetched().batch();
        if (offset > nextBatch.fromOffset()) {
            cursor.position = new FetchPosition(offset, batch.leaderEpoch());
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

    synchronized void onUnreadable(NextBatch nextBatch) {
        nextBatch.cursor().stuck = nextBatch.cursor().version == nextBatch.version();
        yieldTurn(nextBatch.cursor());
    }

    private void yieldTurn(FetchCursor cursor) {
        if (ready.remove(cursor)) {
            ready.add(cursor);
        }
    }

    synchronized void skip(TopicPartition partition, long offset) {
        FetchCursor cursor = all.get(partition);
        if (cursor != null && cursor.position != null && cursor.position.offset() == offset) {
            FetchPosition after = new FetchPosition(offset + 1, cursor.position.epoch());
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
