package io.tideline.client;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What one poll has returned, to be committed in a transaction or else read again. For the thread that polls. */
final class Intake {
    private final Cursors cursors;
    private final Commits commits;
    private final Fetcher fetcher;
    private final Map<Cursor, Position> first = new HashMap<>();
    private final Map<Cursor, Position> next = new HashMap<>();
    private @Nullable TopicPartition gone;

    Intake(List<? extends ReceivedRecord<?, ?>> records, Cursors cursors, Commits commits, Fetcher fetcher) {
        this.cursors = cursors;
        this.commits = commits;
        this.fetcher = fetcher;
        synchronized (cursors) {
            for (ReceivedRecord<?, ?> record : records) {
                Cursor cursor = cursors.find(record.topicPartition());
                if (cursor == null || cursor.position == null) {
                    gone = record.topicPartition();
                } else if (!first.containsKey(cursor)) {
                    first.put(cursor, Position.at(record.offset()));
                    next.put(cursor, cursor.position);
                }
            }
        }
    }

    CompletableFuture<Void> commit(TransactionIdentity signature) {
        return gone != null
                ? CompletableFuture.failedFuture(Commits.notOwned(gone))
                : commits.commitIn(signature, next);
    }

    /** If the transaction has {@code perhaps} committed, the group's offsets will tell once it has ended. */
    void rewind(boolean perhaps) {
        synchronized (cursors) {
            first.forEach((cursor, position) -> {
                if (perhaps) {
                    cursor.lookUp(Cursor.COMMITTED);
                    cursor.doubt = new Cursor.Doubt(Objects.requireNonNull(next.get(cursor)), position);
                } else {
                    cursor.moveTo(position);
                }
            });
        }
        fetcher.passSoon();
    }
}
