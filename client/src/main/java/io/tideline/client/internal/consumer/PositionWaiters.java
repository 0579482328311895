package io.tideline.client.internal.consumer;

import io.tideline.client.TidelineException;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.ClientLoop;
import io.tideline.client.internal.network.ClientMetadata;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledFuture;

/** The calls that wait until a cursor has a position. Owned by the loop. */
final class PositionWaiters {
    private record Waiter(FetchCursor cursor, CompletableFuture<Long> offset) {}

    private final ClientLoop loop;
    private final FetchCursors cursors;
    private final ClientMetadata metadata;

    /** One for each of the user's threads that is waiting, or has been interrupted within the limit. */
    private final List<Waiter> waiters = new ArrayList<>();

    PositionWaiters(ClientLoop loop, FetchCursors cursors, ClientMetadata metadata) {
        this.loop = loop;
        this.cursors = cursors;
        this.metadata = metadata;
        metadata.listen(this::review);
    }

    CompletableFuture<Long> await(FetchCursor cursor, Duration limit) {
        CompletableFuture<Long> offset = new CompletableFuture<>();
        ScheduledFuture<?> deadline = loop.schedule(
                () -> offset.completeExceptionally(ClientErrors.timedOut(
                        "find the position in " + cursor.partition, limit, metadata.lastFailure())),
                limit);
        offset.whenComplete((found, failure) -> deadline.cancel(false));
        waiters.add(new Waiter(cursor, offset));
        review();
        return offset;
    }

    /** To be called when a cursor may have changed. */
    void review() {
        waiters.removeIf(waiter -> waiter.offset().isDone() || settle(waiter));
    }

    private boolean settle(Waiter waiter) {
        FetchCursor cursor = waiter.cursor();
        synchronized (cursors) {
            if (!cursor.owned) {
                return waiter.offset()
                        .completeExceptionally(new IllegalStateException(
                                cursor.partition + " is no longer assigned to this consumer."));
            }
            if (cursor.position != null) {
                return waiter.offset().complete(cursor.position.offset());
            }
            TidelineException failure = cursor.failure != null ? cursor.takeFailure() : metadata.accessFailure();
            if (failure == null) {
                failure = metadata.faultOf(cursor.partition.topic());
            }
            return failure != null && waiter.offset().completeExceptionally(failure);
        }
    }
}
