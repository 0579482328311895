package io.tideline.client.internal.consumer;

import io.tideline.client.RebalanceListener;
import io.tideline.client.TopicPartition;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Assigns and revokes partitions, and calls the rebalance listener. It runs on callers' threads, and its monitor keeps
 * two callbacks from running at once.
 */
final class PartitionOwnership {
    private final FetchCursors cursors;
    private final Fetcher fetcher;
    private final @Nullable OffsetCommitter commits;
    private boolean inCallback;

    PartitionOwnership(FetchCursors cursors, Fetcher fetcher, @Nullable OffsetCommitter commits) {
        this.cursors = cursors;
        this.fetcher = fetcher;
        this.commits = commits;
    }

    /** Drops what has been lost, and gives up those of the rest that pass the test. */
    synchronized void release(Predicate<TopicPartition> test, RebalanceListener listener) {
        Set<TopicPartition> lost = cursors.where(cursor -> !cursor.owned);
        if (!lost.isEmpty()) {
            cursors.remove(lost);
            call(() -> listener.onLost(lost));
        }
        Set<TopicPartition> going = cursors.where(cursor -> cursor.owned && test.test(cursor.partition));
        if (going.isEmpty()) {
            return;
        }
        boolean finished = false;
        try {
            call(() -> listener.onRevoked(going));
            finished = true;
        } finally {
            if (commits != null) {
                // A listener that has thrown may not have finished the work that an automatic commit would claim.
                commits.awaitPending(finished);
            }
            cursors.remove(going);
            fetcher.passSoon();
        }
    }

    /** Makes these the partitions, unless the member has lost its partitions since {@code term}. */
    synchronized void adopt(Set<TopicPartition> partitions, int term, RebalanceListener listener) {
        try {
            release(partition -> !partitions.contains(partition), listener);
        } finally {
            Set<TopicPartition> added = cursors.add(partitions, term);
            try {
                if (!added.isEmpty()) {
                    call(() -> listener.onAssigned(added));
                }
            } finally {
                fetcher.passSoon();
            }
        }
    }

    synchronized void requireNoCallback() {
        if (inCallback) {
            throw new IllegalStateException("A rebalance callback cannot unsubscribe or close its consumer.");
        }
    }

    private void call(Runnable callback) {
        inCallback = true;
        try {
            callback.run();
        } finally {
            inCallback = false;
        }
    }
}
