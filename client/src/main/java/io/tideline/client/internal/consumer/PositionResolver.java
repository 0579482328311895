package io.tideline.client.internal.consumer;

import io.tideline.client.Isolation;
import io.tideline.client.TopicPartition;
import io.tideline.client.internal.ByTopic;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.network.ClientMetadata;
import io.tideline.client.internal.network.ConnectionPool;
import io.tideline.client.internal.network.CoordinatorClient;
import io.tideline.client.internal.network.RequestTimeouts;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.OffsetForLeaderEpochRequest;
import io.tideline.protocol.message.OffsetForLeaderEpochRequest.OffsetForLeaderPartition;
import io.tideline.protocol.message.OffsetForLeaderEpochRequest.OffsetForLeaderTopic;
import io.tideline.protocol.message.OffsetForLeaderEpochResponse.EpochEndOffset;
import io.tideline.protocol.message.OffsetForLeaderEpochResponse.OffsetForLeaderTopicResult;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds a cursor's first position, with OffsetFetch or ListOffsets. After each change of leader it validates the
 * position with OffsetForLeaderEpoch, to detect truncation. Owned by the loop. Its methods are called with the cursors'
 * monitor held.
 */
final class PositionResolver {
    /** A leader that knows nothing of a position's epoch may be a deposed one. After this many tries it is believed. */
    private static final int MAX_UNKNOWN_EPOCH_RETRIES = 20;

    private static final int CONSUMER = -1;

    private final FetchCursors cursors;
    private final ClientMetadata metadata;
    private final ConnectionPool nodes;
    private final CursorResponseHandler responses;
    private final Isolation isolation;
    private final @Nullable CoordinatorClient coordinator;

    PositionResolver(
            FetchCursors cursors,
            ClientMetadata metadata,
            ConnectionPool nodes,
            CursorResponseHandler responses,
            @Nullable CoordinatorClient coordinator,
            Isolation isolation) {
        this.isolation = isolation;
        this.cursors = cursors;
        this.metadata = metadata;
        this.nodes = nodes;
        this.responses = responses;
        this.coordinator = coordinator;
    }

    static boolean needsValidation(FetchCursor cursor, ClientMetadata.Leader leader) {
        FetchPosition end = Objects.requireNonNull(cursor.fetchFrom);
        return end.epoch() != FetchPosition.NO_EPOCH
                && end.epoch() != leader.epoch()
                && cursor.validatedEpoch != leader.epoch();
    }

    void findCommitted(List<FetchCursor> wanting) {
        List<FetchCursors.InFlight> inFlight =
                wanting.stream().map(cursors::beginRequest).toList();
        responses.await(
                inFlight,
                coordinator == null
                        ? CompletableFuture.completedFuture(Map.<TopicPartition, FetchPosition>of())
                        : new GroupOffsetsClient(coordinator).committed(partitionsOf(inFlight)),
                (cursor, offsets) -> {
                    FetchPosition committed = offsets.get(cursor.partition);
                    if (cursor.uncertainCommit != null
                            && (committed == null
                                    || committed.offset()
                                            != cursor.uncertainCommit
                                                    .ifCommitted()
                                                    .offset())) {
                        cursor.moveTo(cursor.uncertainCommit.otherwise());
                    } else if (committed != null) {
                        cursor.moveTo(committed);
                        cursor.committed = committed;
                    } else {
                        cursors.reset(
                                cursor,
                                coordinator == null
                                        ? "the consumer has no group"
                                        : "group '%s' has no offset for it".formatted(coordinator.group()),
                                null);
                    }
                });
    }

    void lookUp(Endpoint leader, List<FetchCursor> wanting) {
        List<FetchCursors.InFlight> inFlight =
                wanting.stream().map(cursors::beginRequest).toList();
        List<ListOffsetsClient.Query> queries = wanting.stream()
                .map(cursor -> new ListOffsetsClient.Query(cursor.partition, epochOf(cursor), cursor.start))
                .toList();
        responses.await(
                inFlight,
                ListOffsetsClient.find(
                        nodes.connection(leader, ConnectionPool.Purpose.QUERIES),
                        queries,
                        isolation,
                        timeoutsFor(inFlight)),
                (cursor, found) -> cursor.moveTo(FetchPosition.at(
                        ByTopic.require(found, cursor.partition).orThrow())));
    }

    void validate(Endpoint leader, List<FetchCursor> wanting) {
        List<FetchCursors.InFlight> inFlight =
                wanting.stream().map(cursors::beginRequest).toList();
        Map<FetchCursor, Integer> epochs = wanting.stream().collect(Collectors.toMap(cursor -> cursor, this::epochOf));
        OffsetForLeaderEpochRequest request = new OffsetForLeaderEpochRequest(
                CONSUMER,
                ByTopic.group(
                        wanting,
                        cursor -> cursor.partition,
                        cursor -> new OffsetForLeaderPartition(
                                cursor.partition.partition(),
                                epochOf(cursor),
                                Objects.requireNonNull(cursor.fetchFrom).epoch()),
                        OffsetForLeaderTopic::new));
        responses.await(
                inFlight,
                nodes.connection(leader, ConnectionPool.Purpose.QUERIES)
                        .call(Apis.OFFSET_FOR_LEADER_EPOCH, request, timeoutsFor(inFlight))
                        .thenApply(response -> ByTopic.flatten(
                                response.topics(),
                                OffsetForLeaderTopicResult::topic,
                                OffsetForLeaderTopicResult::partitions,
                                EpochEndOffset::partition)),
                (cursor, ends) -> onEpochEnd(
                        cursor, ByTopic.require(ends, cursor.partition), Objects.requireNonNull(epochs.get(cursor))));
    }

    private void onEpochEnd(FetchCursor cursor, EpochEndOffset end, int leaderEpoch) {
        String task = "check the position in " + cursor.partition;
        ClientErrors.check(end.errorCode(), null, task);
        FetchPosition read = Objects.requireNonNull(cursor.fetchFrom);
        // A log that is long enough may still have gone on in an older epoch, and never have had the one that was read.
        boolean lacksEpoch = cursor.hasFetched && end.leaderEpoch() < read.epoch();
        if (end.endOffset() >= read.offset() && !lacksEpoch) {
            cursor.validatedEpoch = leaderEpoch;
        } else if (end.endOffset() < 0 && cursor.failures < MAX_UNKNOWN_EPOCH_RETRIES) {
            throw ClientErrors.refusalOf(ErrorCode.UNKNOWN_LEADER_EPOCH.code(), null, task);
        } else if (!cursor.buffer.isEmpty()) {
            // What is gone may not have been returned yet.
            cursor.refetch();
        } else if (end.endOffset() < 0 || end.endOffset() >= read.offset()) {
            cursors.reset(
                    cursor, "its leader knows nothing of the log that was read up to offset " + read.offset(), null);
        } else {
            cursors.reset(
                    cursor,
                    "its log was truncated to offset %s after it had been read up to %s"
                            .formatted(end.endOffset(), read.offset()),
                    new FetchPosition(end.endOffset(), end.leaderEpoch()));
        }
    }

    private int epochOf(FetchCursor cursor) {
        return Objects.requireNonNull(metadata.leaderOf(cursor.partition)).epoch();
    }

    private RequestTimeouts timeoutsFor(List<FetchCursors.InFlight> inFlight) {
        return nodes.timeouts().whileLate(late -> metadata.closeIfLeaderMoved(late, partitionsOf(inFlight)));
    }

    private static List<TopicPartition> partitionsOf(List<FetchCursors.InFlight> inFlight) {
        return inFlight.stream().map(FetchCursors.InFlight::partition).toList();
    }
}
