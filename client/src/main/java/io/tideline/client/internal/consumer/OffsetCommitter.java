package io.tideline.client.internal.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;

import io.tideline.client.CommittedOffset;
import io.tideline.client.RefusedException;
import io.tideline.client.TopicPartition;
import io.tideline.client.UnknownTopicException;
import io.tideline.client.internal.ByTopic;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.ClientLoop;
import io.tideline.client.internal.TransactionIdentity;
import io.tideline.client.internal.network.ClientMetadata;
import io.tideline.client.internal.network.CoordinatorClient;
import io.tideline.protocol.ArgumentChecks;
import io.tideline.protocol.ErrorCode;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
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
final class OffsetCommitter {
    private static final Logger LOG = LoggerFactory.getLogger(OffsetCommitter.class);

    private final ClientLoop loop;
    private final FetchCursors cursors;
    private final CoordinatorClient coordinator;
    private final GroupOffsetsClient groupOffsets;
    private final ClientMetadata metadata;
    private final Duration timeout;
    private final @Nullable Duration autoInterval;
    private final Supplier<@Nullable ConsumerMembership> membership;
    private CompletableFuture<Void> last = CompletableFuture.completedFuture(null);

    OffsetCommitter(
            ClientLoop loop,
            FetchCursors cursors,
            CoordinatorClient coordinator,
            ClientMetadata metadata,
            Duration timeout,
            @Nullable Duration autoInterval,
            Supplier<@Nullable ConsumerMembership> membership) {
        this.loop = loop;
        this.cursors = cursors;
        this.coordinator = coordinator;
        this.groupOffsets = new GroupOffsetsClient(coordinator);
        this.metadata = metadata;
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
            Map<FetchCursor, StoredOffset> offsets = offsetsOf(cursor -> cursor.position);
            return commitByHand(offsets, isOver -> attemptWithoutDeleted(offsets, isOver));
        }
    }

    /** For any thread. */
    CompletableFuture<Void> commit(Map<TopicPartition, CommittedOffset> wanted) {
        Map<FetchCursor, StoredOffset> offsets = new HashMap<>();
        synchronized (cursors) {
            for (Map.Entry<TopicPartition, CommittedOffset> entry : wanted.entrySet()) {
                FetchCursor cursor = cursors.find(entry.getKey());
                if (cursor == null) {
                    return CompletableFuture.failedFuture(notOwned(entry.getKey()));
                }
                long offset = entry.getValue().offset();
                String note = entry.getValue().metadata();
                ArgumentChecks.require(
                        note.getBytes(UTF_8).length <= Short.MAX_VALUE,
                        "A commit's metadata cannot be longer than " + Short.MAX_VALUE + " bytes.");
                FetchPosition current = cursor.position;
                offsets.put(
                        cursor,
                        new StoredOffset(
                                current != null && current.offset() == offset ? current : FetchPosition.at(offset),
                                note));
            }
            return commitByHand(offsets, isOver -> attempt(() -> offsets, null, isOver));
        }
    }

    /** For any thread. They take effect only if the transaction commits. */
    CompletableFuture<Void> commitIn(TransactionIdentity transaction, Map<FetchCursor, FetchPosition> positions) {
        Map<FetchCursor, StoredOffset> offsets = offsetsOf(positions.keySet(), positions::get);
        return loop.submit(() -> enqueue(isOver -> attempt(() -> offsets, transaction, isOver)));
    }

    /** For any thread. It sees the commits that were asked for before it. */
    CompletableFuture<Map<TopicPartition, CommittedOffset>> committed(List<TopicPartition> partitions) {
        return loop.submit(() -> {
            CompletableFuture<Void> turn = last;
            return loop.retry(
                            "read the offsets of group '" + coordinator.group() + "'",
                            timeout,
                            () -> turn.thenCompose(previous -> joined())
                                    .thenCompose(joined -> groupOffsets.fetchOffsets(partitions)))
                    .thenApply(offsets -> ByTopic.mapValues(offsets, StoredOffset::toPublic));
        });
    }

    /** For users' threads. Waits for all commits so far, and then for a last automatic one if that is wanted. */
    void awaitPending(boolean automatically) {
        loop.submit(() -> automatically && autoInterval != null ? commitPolledPast() : last)
                .exceptionally(closed -> null)
                .join();
    }

    private CompletableFuture<Void> commitByHand(
            Map<FetchCursor, StoredOffset> offsets, Function<BooleanSupplier, CompletableFuture<Void>> attempt) {
        // Or the next automatic commit would go back.
        offsets.keySet().forEach(cursor -> cursor.polledPast = null);
        return loop.submit(() -> enqueue(attempt));
    }

    /** Never fails. It looks at the cursors only when its turn has come, so it is never behind one that went before. */
    private CompletableFuture<Void> commitPolledPast() {
        enqueue(isOver -> attempt(
                () -> offsetsOf(cursor -> cursor.owned && !Objects.equals(cursor.polledPast, cursor.committed)
                        ? cursor.polledPast
                        : null),
                null,
                isOver));
        return last;
    }

    private Map<FetchCursor, StoredOffset> offsetsOf(Function<FetchCursor, @Nullable FetchPosition> choice) {
        synchronized (cursors) {
            return offsetsOf(cursors.all(), choice);
        }
    }

    private static Map<FetchCursor, StoredOffset> offsetsOf(
            Collection<FetchCursor> candidates, Function<FetchCursor, @Nullable FetchPosition> choice) {
        Map<FetchCursor, StoredOffset> offsets = new HashMap<>();
        for (FetchCursor cursor : candidates) {
            FetchPosition position = choice.apply(cursor);
            if (position != null) {
                offsets.put(cursor, StoredOffset.of(position));
            }
        }
        return offsets;
    }

    private CompletableFuture<Void> enqueue(Function<BooleanSupplier, CompletableFuture<Void>> attempt) {
        // The time counts from now, and not from its turn, so that commits cannot pile up during an outage.
        CompletableFuture<Void> turn = last;
        CompletableFuture<Void> done = loop.retry(
                "commit offsets for group '" + coordinator.group() + "'",
                timeout,
                isOver ->
                        turn.thenComposeAsync(previous -> isOver.getAsBoolean() ? turn : attempt.apply(isOver), loop));
        last = done.exceptionally(failure -> {
            LOG.warn("A commit failed. {}", ClientErrors.causeOf(failure).getMessage());
            return null;
        });
        return done;
    }

    /** A deleted topic's partitions stay assigned for a while, and must not fail the commit of other topics. */
    private CompletableFuture<Void> attemptWithoutDeleted(
            Map<FetchCursor, StoredOffset> offsets, BooleanSupplier isOver) {
        return attempt(() -> offsets, null, isOver).exceptionallyCompose(failure -> {
            if (!(ClientErrors.causeOf(failure) instanceof UnknownTopicException)) {
                return CompletableFuture.failedFuture(failure);
            }
            return metadata.refresh().thenCompose(refreshed -> {
                Map<FetchCursor, StoredOffset> rest = new HashMap<>(offsets);
                boolean anyDeleted = rest.keySet().removeIf(cursor -> metadata.isMissing(cursor.partition.topic()));
                return anyDeleted ? attemptWithoutDeleted(rest, isOver) : CompletableFuture.failedFuture(failure);
            });
        });
    }

    /**
     * While a member joins, its generation is about to change, and the JoinGroup blocks the connection to the
     * coordinator.
     */
    private CompletableFuture<Void> joined() {
        ConsumerMembership member = membership.get();
        return member == null ? CompletableFuture.completedFuture(null) : member.joined();
    }

    private CompletableFuture<Void> attempt(
            Supplier<Map<FetchCursor, StoredOffset>> choice,
            @Nullable TransactionIdentity transaction,
            BooleanSupplier isOver) {
        Map<FetchCursor, StoredOffset> offsets = choice.get();
        if (offsets.isEmpty() || isOver.getAsBoolean()) {
            return CompletableFuture.completedFuture(null);
        }
        if (!joined().isDone()) {
            return joined().thenCompose(joined -> attempt(choice, transaction, isOver));
        }
        ConsumerMembership member = membership.get();
        Map<TopicPartition, StoredOffset> byPartition = new HashMap<>();
        synchronized (cursors) {
            offsets.forEach((cursor, offset) -> {
                if (!cursor.owned) {
                    throw notOwned(cursor.partition);
                }
                byPartition.put(cursor.partition, offset);
            });
        }
        MemberGeneration generation = member == null ? MemberGeneration.NONE : member.generation();
        return (transaction == null
                        ? groupOffsets.store(generation, byPartition)
                        : groupOffsets.storeIn(transaction, generation, byPartition))
                .handle((stored, failure) -> {
                    if (failure == null) {
                        synchronized (cursors) {
                            offsets.forEach((cursor, offset) -> cursor.committed = offset.position());
                        }
                        return null;
                    }
                    if (member != null
                            && ClientErrors.causeOf(failure) instanceof RefusedException refusal
                            && member.onRefused(generation, ClientErrors.codeOf(refusal))) {
                        throw ClientErrors.refusal(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS, "The group is rebalancing.");
                    }
                    throw new CompletionException(ClientErrors.causeOf(failure));
                });
    }

    static RefusedException notOwned(TopicPartition partition) {
        return ClientErrors.refusal(
                ErrorCode.ILLEGAL_GENERATION,
                "Cannot commit an offset of %s: it is not assigned to this consumer, or no longer."
                        .formatted(partition));
    }
}
