package io.tideline.protocol.offset;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.ListOffsetsRequest;
import io.tideline.protocol.message.ListOffsetsRequest.ListOffsetsPartition;
import io.tideline.protocol.message.ListOffsetsRequest.ListOffsetsTopic;
import io.tideline.protocol.message.ListOffsetsResponse;
import io.tideline.protocol.message.ListOffsetsResponse.ListOffsetsPartitionResponse;
import io.tideline.protocol.message.ListOffsetsResponse.ListOffsetsTopicResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** Asks one leader for offsets by time. A time later than every record gives the end. */
public record OffsetSearch(
        Function<ListOffsetsRequest, CompletableFuture<ListOffsetsResponse>> leader, byte isolation) {
    public static final long LATEST = -1;
    public static final long EARLIEST = -2;

    /**
     * The isolation level for an offset reset. With {@code read_committed}, a time past an open transaction would find
     * no record.
     */
    public static final byte READ_UNCOMMITTED = 0;

    private static final int CONSUMER = -1;

    private record Key(String topic, int partition) {}

    /**
     * Asks for the end offsets first, since a record that arrived between the two requests would otherwise be skipped.
     */
    public CompletableFuture<List<ListOffsetsTopicResponse>> find(List<ListOffsetsTopic> topics) {
        List<ListOffsetsTopic> ends = topics.stream()
                .map(OffsetSearch::endsBehindTimes)
                .filter(topic -> !topic.partitions().isEmpty())
                .toList();
        return ends.isEmpty()
                ? ask(topics)
                : ask(ends).thenCompose(atEnd -> ask(topics).thenApply(found -> orElse(found, atEnd)));
    }

    private CompletableFuture<List<ListOffsetsTopicResponse>> ask(List<ListOffsetsTopic> topics) {
        return leader.apply(new ListOffsetsRequest(CONSUMER, isolation, topics, 0))
                .thenApply(ListOffsetsResponse::topics);
    }

    private static ListOffsetsTopic endsBehindTimes(ListOffsetsTopic topic) {
        return new ListOffsetsTopic(
                topic.name(),
                topic.partitions().stream()
                        .filter(asked -> asked.timestamp() >= 0)
                        .map(asked ->
                                new ListOffsetsPartition(asked.partitionIndex(), asked.currentLeaderEpoch(), LATEST))
                        .toList());
    }

    /**
     * Falls back to the end offset where a time found no record. A partition with neither an offset nor an error is
     * left out.
     */
    private static List<ListOffsetsTopicResponse> orElse(
            List<ListOffsetsTopicResponse> found, List<ListOffsetsTopicResponse> atEnd) {
        Map<Key, ListOffsetsPartitionResponse> ends = new HashMap<>();
        atEnd.forEach(topic ->
                topic.partitions().forEach(end -> ends.put(new Key(topic.name(), end.partitionIndex()), end)));
        return found.stream()
                .map(topic -> new ListOffsetsTopicResponse(
                        topic.name(),
                        topic.partitions().stream()
                                .flatMap(one -> one.errorCode() == ErrorCode.NONE.code() && one.offset() < 0
                                        ? Stream.ofNullable(ends.get(new Key(topic.name(), one.partitionIndex())))
                                        : Stream.of(one))
                                .toList()))
                .toList();
    }
}
