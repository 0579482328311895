package io.tideline.client.internal.consumer;

import io.tideline.client.AuthenticationException;
import io.tideline.client.TidelineException;
import io.tideline.client.UnreachableException;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.network.ClientMetadata;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Applies the responses to fetches and position lookups to their cursors, with one policy for errors and retries. Owned
 * by the loop.
 */
final class CursorResponseHandler {
    private final FetchCursors cursors;
    private final ClientMetadata metadata;
    private final Runnable afterEach;

    CursorResponseHandler(FetchCursors cursors, ClientMetadata metadata, Runnable afterEach) {
        this.cursors = cursors;
        this.metadata = metadata;
        this.afterEach = afterEach;
    }

    /** {@code apply} runs under the monitor, for each cursor that has not moved since. It throws what is wrong with one. */
    <T> void await(
            List<FetchCursors.InFlight> inFlight, CompletableFuture<T> answer, BiConsumer<FetchCursor, T> apply) {
        answer.whenComplete((value, failure) -> {
            synchronized (cursors) {
                for (FetchCursors.InFlight one : inFlight) {
                    if (one.end()) {
                        settle(
                                one.cursor(),
                                failure != null
                                        ? ClientErrors.causeOf(failure)
                                        : tryTo(() -> apply.accept(one.cursor(), value)));
                    }
                }
            }
            afterEach.run();
        });
    }

    private void settle(FetchCursor cursor, @Nullable Throwable failure) {
        if (failure == null) {
            cursor.failures = 0;
        } else if (ClientErrors.isTransient(failure) || failure instanceof UnreachableException) {
            // An unreachable cluster is reported once, by the refresh, and not for each partition.
            cursor.backOff(System.nanoTime());
            metadata.refresh();
        } else {
            if (ClientErrors.isDenial(failure) || failure instanceof AuthenticationException) {
                // Or a loop that catches the exception and polls again would ask as fast as it can.
                cursor.backOff(System.nanoTime());
            }
            cursor.failure = failure instanceof TidelineException known
                    ? known
                    : new TidelineException("Cannot read %s: %s.".formatted(cursor.partition, failure), failure);
        }
        cursors.onChanged(cursor);
    }

    private static @Nullable Throwable tryTo(Runnable action) {
        try {
            action.run();
            return null;
        } catch (RuntimeException e) {
            return e;
        }
    }
}
