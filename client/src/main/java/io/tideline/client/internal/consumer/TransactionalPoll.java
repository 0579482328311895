package io.tideline.client.internal.consumer;

import io.tideline.client.ReceivedRecord;
import io.tideline.client.TopicPartition;
import io.tideline.client.internal.TransactionIdentity;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What one poll has returned, to be committed in a transaction or else read again. For the thread that polls. */
public final class TransactionalPoll {
    private final FetchCursors cursors;
    private final OffsetCommitter commits;
    private final Fetcher fetcher;
    private final Map<FetchCursor, FetchPosition> first = new HashMap<>();
    private final Map<FetchCursor, FetchPosition> next = new HashMap<>();
    private @Nullable TopicPartition gone;

    TransactionalPoll(
            List<? extends ReceivedRecord<?, ?>> records,
            FetchCursors cursors,
            OffsetCommitter commits,
            Fetcher fetcher) {
        this.cursors = cursors;
        this.commits = commits;
        this.fetcher = fetcher;
        synchronized (cursors) {
            for (ReceivedRecord<?, ?> record : records) {
                FetchCursor cursor = cursors.find(record.topicPartition());
                if (cursor == null || cursor.position == null) {
                    gone = record.topicPartition();
                } else if (!first.containsKey(cursor)) {
                    first.put(cursor, FetchPosition.at(record.offset()));
                    next.put(cursor, cursor.position);
                }
            }
        }
    }

    public CompletableFuture<Void> commit(TransactionIdentity identity) {
        return gone != null
                ? CompletableFuture.failedFuture(OffsetCommitter.notOwned(gone))
                : commits.commitIn(identity, next);
    }

    /**
     * Goes back to the poll's first records. If the transaction has {@code perhaps} committed, the group's offsets
     * decide once it has ended.
     */
    public void rewind(boolean perhaps) {
        synchronized (cursors) {
            first.forEach((cursor, position) -> {
                if (perhaps) {
                    cursor.lookUp(FetchCursor.COMMITTED);
                    cursor.uncertainCommit =
                            new FetchCursor.UncertainCommit(Objects.requireNonNull(next.get(cursor)), position);
                } else {
                    cursor.moveTo(position);
                }
            });
        }
        fetcher.passSoon();
    }
}
