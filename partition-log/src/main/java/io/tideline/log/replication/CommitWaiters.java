package io.tideline.log.replication;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * The callbacks that wait for an offset to be reached in one leader epoch. In the next epoch the same offset may hold
 * another record.
 */
final class CommitWaiters {
    private record Waiter(long endOffset, long arrival, Consumer<CommitOutcome> then) {}

    private final NavigableSet<Waiter> waiters =
            new TreeSet<>(Comparator.comparingLong(Waiter::endOffset).thenComparingLong(Waiter::arrival));
    private long arrivals;

    /** Returns an action that cancels the wait. */
    Runnable add(long endOffset, Consumer<CommitOutcome> then) {
        Waiter waiter = new Waiter(endOffset, arrivals++, then);
        waiters.add(waiter);
        return () -> waiters.remove(waiter);
    }

    void releaseUpTo(long highWatermark) {
        finish(highWatermark, CommitOutcome.COMMITTED);
    }

    void abandonAll(CommitOutcome why) {
        finish(Long.MAX_VALUE, why);
    }

    private void finish(long upTo, CommitOutcome outcome) {
        while (!waiters.isEmpty() && waiters.first().endOffset() <= upTo) {
            Waiter first = waiters.first();
            waiters.remove(first);
            first.then().accept(outcome);
        }
    }
}
