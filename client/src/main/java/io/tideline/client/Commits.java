package io.tideline.client;

import io.tideline.protocol.ErrorCode;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A consumer's commits. They go one at a time, so that the retry of one never undoes the next. */
final class Commits {
    private static final Logger LOG = LoggerFactory.getLogger(Commits.class);

    private final Loop loop;
    private final Cursors cursors;
    private final Coordinator coordinator;
    private final Duration timeout;
    private final @Nullable Duration autoInterval;
    private final Supplier<@Nullable Membership> membership;
    private CompletableFuture<Void> last = CompletableFuture.completedFuture(null);

    Commits(
            Loop loop,
            Cursors cursors,
            Coordinator coordinator,
            Duration timeout,
            @Nullable Duration autoInterval,
            Supplier<@Nullable Membership> membership) {
        this.loop = loop;
        this.cursors = cursors;
        this.coordinator = coordinator;
        this.timeout = timeout;
        this.autoInterval = autoInterval;
        this.membership = membership;
    }

    /** For the loop. */
    void start() {
        if (autoInterval != null) {
            loop.schedule(() -> commitPolledPast().thenRun(this::start), autoInterval);
        }
    }

    /** For any thread. */
    CompletableFuture<Void> commitPositions() {
        synchronized (cursors) {
            return commitByHand(offsetsOf(cursor -> cursor.position));
        }
    }

    /** For any thread. */
    CompletableFuture<Void> commit(Map<TopicPartition, Long> offsets) {
        offsets.values().forEach(Options::offset);
        Map<Cursor, Position> positions = new HashMap<>();
        synchronized (cursors) {
            for (Map.Entry<TopicPartition, Long> entry : offsets.entrySet()) {
                Cursor cursor = cursors.find(entry.getKey());
                if (cursor == null) {
                    return CompletableFuture.failedFuture(notOwned(entry.getKey()));
                }
                Position current = cursor.position;
                positions.put(
                        cursor,
                        current != null && current.offset() == entry.getValue()
                                ? current
                                : Position.at(entry.getValue()));
            }
            return commitByHand(positions);
        }
    }

    /** For any thread. They take effect only if the transaction commits. */
    CompletableFuture<Void> commitIn(TransactionControl.Signature transaction, Map<Cursor, Position> offsets) {
        return loop.submit(() -> enqueue(() -> offsets, transaction));
    }

    /** For users' threads. Waits for all commits so far, and then for a last automatic one if that is wanted. */
    void settle(boolean automatically) {
        loop.submit(() -> automatically && autoInterval != null ? commitPolledPast() : last)
                .exceptionally(closed -> null)
                .join();
    }

    private CompletableFuture<Void> commitByHand(Map<Cursor, Position> offsets) {
        // Or the next automatic commit would go back.
        offsets.keySet().forEach(cursor -> cursor.polledPast = null);
        return loop.submit(() -> enqueue(() -> offsets, null));
    }

    /** Never fails. It looks at the cursors only when its turn has come, so it is never behind one that went before. */
    private CompletableFuture<Void> commitPolledPast() {
        enqueue(
                () -> offsetsOf(cursor -> cursor.owned && !Objects.equals(cursor.polledPast, cursor.committed)
                        ? cursor.polledPast
                        : null),
                null);
        return last;
    }

    private Map<Cursor, Position> offsetsOf(Function<Cursor, @Nullable Position> choice) {
        Map<Cursor, Position> offsets = new HashMap<>();
        synchronized (cursors) {
            for (Cursor cursor : cursors.all()) {
                Position position = choice.apply(cursor);
                if (position != null) {
                    offsets.put(cursor, position);
                }
            }
        }
        return offsets;
    }

    private CompletableFuture<Void> enqueue(
            Supplier<Map<Cursor, Position>> offsets, TransactionControl.@Nullable Signature transaction) {
        // The time counts from now, and not from its turn, so that commits cannot pile up during an outage.
        CompletableFuture<Void> turn = last;
        CompletableFuture<Void> done = loop.retry(
                "commit offsets for group '" + coordinator.group() + "'",
                timeout,
                isOver -> turn.thenComposeAsync(
                        previous -> isOver.getAsBoolean() ? turn : attempt(offsets, transaction, isOver), loop));
        last = done.exceptionally(failure -> {
            LOG.warn("A commit failed. {}", Loop.causeOf(failure).getMessage());
            return null;
        });
        return done;
    }

    private CompletableFuture<Void> attempt(
            Supplier<Map<Cursor, Position>> choice,
            TransactionControl.@Nullable Signature transaction,
            BooleanSupplier isOver) {
        Map<Cursor, Position> offsets = choice.get();
        if (offsets.isEmpty() || isOver.getAsBoolean()) {
            return CompletableFuture.completedFuture(null);
        }
        Membership member = membership.get();
        if (member != null && member.isJoining()) {
            // The generation is about to change, and the line to the coordinator is taken.
            return member.joined().thenCompose(joined -> attempt(choice, transaction, isOver));
        }
        Map<TopicPartition, Position> byPartition = new HashMap<>();
        synchronized (cursors) {
            offsets.forEach((cursor, position) -> {
                if (!cursor.owned) {
                    throw notOwned(cursor.partition);
                }
                byPartition.put(cursor.partition, position);
            });
        }
        Generation generation = member == null ? Generation.NONE : member.generation();
        return (transaction == null
                        ? coordinator.commit(generation, byPartition)
                        : coordinator.commitIn(transaction, generation, byPartition))
                .handle((stored, failure) -> {
                    if (failure == null) {
                        synchronized (cursors) {
                            offsets.forEach((cursor, position) -> cursor.committed = position);
                        }
                        return null;
                    }
                    if (member != null
                            && Loop.causeOf(failure) instanceof RefusedException refusal
                            && member.onRefused(generation, refusal.error())) {
                        throw new RefusedException(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS, "The group is rebalancing.");
                    }
                    throw new CompletionException(Loop.causeOf(failure));
                });
    }

    static RefusedException notOwned(TopicPartition partition) {
        return new RefusedException(
                ErrorCode.ILLEGAL_GENERATION,
                "Cannot commit an offset of %s: it is not assigned to this consumer, or no longer."
                        .formatted(partition));
    }
}
