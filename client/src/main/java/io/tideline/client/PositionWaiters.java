package io.tideline.client;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledFuture;

/** The calls that wait until a cursor has a position. Owned by the loop. */
final class PositionWaiters {
    private record Waiter(Cursor cursor, CompletableFuture<Long> offset) {}

    private final Loop loop;
    private final Cursors cursors;
    private final Metadata metadata;

    /** One for each of the user's threads that is waiting, or has been interrupted within the limit. */
    private final List<Waiter> waiters = new ArrayList<>();

    PositionWaiters(Loop loop, Cursors cursors, Metadata metadata) {
        this.loop = loop;
        this.cursors = cursors;
        this.metadata = metadata;
        metadata.listen(this::review);
    }

    CompletableFuture<Long> await(Cursor cursor, Duration limit) {
        CompletableFuture<Long> offset = new CompletableFuture<>();
        ScheduledFuture<?> deadline = loop.schedule(
                () -> offset.completeExceptionally(
                        ClientErrors.timedOut("find the position in " + cursor.partition, limit, metadata.obstacle())),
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
        Cursor cursor = waiter.cursor();
        synchronized (cursors) {
            if (!cursor.owned) {
                return waiter.offset()
                        .completeExceptionally(new IllegalStateException(
                                cursor.partition + " is no longer assigned to this consumer."));
            }
            if (cursor.position != null) {
                return waiter.offset().complete(cursor.position.offset());
            }
            TidelineException failure = cursor.failure != null ? cursor.takeFailure() : metadata.lockout();
            if (failure == null) {
                failure = metadata.faultOf(cursor.partition.topic());
            }
            return failure != null && waiter.offset().completeExceptionally(failure);
        }
    }
}
