package io.tideline.client;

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
 * Finds where a cursor starts, and after each change of leader checks that the log still holds what has been read.
 * Owned by the loop. Its methods are called with the cursors' monitor held.
 */
final class Positioner {
    /** A leader that knows nothing of a position's epoch may be a deposed one. After this many tries it is believed. */
    private static final int DOUBTS = 20;

    private static final int CONSUMER = -1;

    private final Cursors cursors;
    private final Metadata metadata;
    private final Nodes nodes;
    private final Replies replies;
    private final Isolation isolation;
    private final @Nullable Coordinator coordinator;

    Positioner(
            Cursors cursors,
            Metadata metadata,
            Nodes nodes,
            Replies replies,
            @Nullable Coordinator coordinator,
            Isolation isolation) {
        this.isolation = isolation;
        this.cursors = cursors;
        this.metadata = metadata;
        this.nodes = nodes;
        this.replies = replies;
        this.coordinator = coordinator;
    }

    static boolean needsCheck(Cursor cursor, Metadata.Leader leader) {
        Position end = Objects.requireNonNull(cursor.fetchFrom);
        return end.epoch() != Position.NO_EPOCH
                && end.epoch() != leader.epoch()
                && cursor.checkedEpoch != leader.epoch();
    }

    void findCommitted(List<Cursor> wanting) {
        List<Cursors.Asked> asked = wanting.stream().map(cursors::ask).toList();
        replies.await(
                asked,
                coordinator == null
                        ? CompletableFuture.completedFuture(Map.<TopicPartition, Position>of())
                        : new GroupOffsetsClient(coordinator).committed(partitionsOf(asked)),
                (cursor, offsets) -> {
                    Position committed = offsets.get(cursor.partition);
                    if (cursor.doubt != null
                            && (committed == null
                                    || committed.offset()
                                            != cursor.doubt.ifCommitted().offset())) {
                        cursor.moveTo(cursor.doubt.otherwise());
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

    void lookUp(Endpoint leader, List<Cursor> wanting) {
        List<Cursors.Asked> asked = wanting.stream().map(cursors::ask).toList();
        List<OffsetLookup.Query> queries = wanting.stream()
                .map(cursor -> new OffsetLookup.Query(cursor.partition, epochOf(cursor), cursor.start))
                .toList();
        replies.await(
                asked,
                OffsetLookup.find(
                        nodes.connection(leader, Nodes.Lane.QUESTIONS), queries, isolation, patienceFor(asked)),
                (cursor, found) -> cursor.moveTo(
                        Position.at(ByTopic.require(found, cursor.partition).orThrow())));
    }

    void check(Endpoint leader, List<Cursor> wanting) {
        List<Cursors.Asked> asked = wanting.stream().map(cursors::ask).toList();
        Map<Cursor, Integer> epochs = wanting.stream().collect(Collectors.toMap(cursor -> cursor, this::epochOf));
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
        replies.await(
                asked,
                nodes.connection(leader, Nodes.Lane.QUESTIONS)
                        .call(Apis.OFFSET_FOR_LEADER_EPOCH, request, patienceFor(asked))
                        .thenApply(response -> ByTopic.flatten(
                                response.topics(),
                                OffsetForLeaderTopicResult::topic,
                                OffsetForLeaderTopicResult::partitions,
                                EpochEndOffset::partition)),
                (cursor, ends) -> onEpochEnd(
                        cursor, ByTopic.require(ends, cursor.partition), Objects.requireNonNull(epochs.get(cursor))));
    }

    private void onEpochEnd(Cursor cursor, EpochEndOffset end, int leaderEpoch) {
        String task = "check the position in " + cursor.partition;
        ClientErrors.check(end.errorCode(), null, task);
        Position read = Objects.requireNonNull(cursor.fetchFrom);
        // A log that is long enough may still have gone on in an older epoch, and never have had the one that was read.
        boolean lacksEpoch = cursor.hasFetched && end.leaderEpoch() < read.epoch();
        if (end.endOffset() >= read.offset() && !lacksEpoch) {
            cursor.checkedEpoch = leaderEpoch;
        } else if (end.endOffset() < 0 && cursor.failures < DOUBTS) {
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
                    new Position(end.endOffset(), end.leaderEpoch()));
        }
    }

    private int epochOf(Cursor cursor) {
        return Objects.requireNonNull(metadata.leaderOf(cursor.partition)).epoch();
    }

    private Patience patienceFor(List<Cursors.Asked> asked) {
        return nodes.patience().whileLate(late -> metadata.follow(late, partitionsOf(asked)));
    }

    private static List<TopicPartition> partitionsOf(List<Cursors.Asked> asked) {
        return asked.stream().map(Cursors.Asked::partition).toList();
    }
}
