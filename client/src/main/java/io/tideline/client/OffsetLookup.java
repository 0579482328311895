package io.tideline.client;

import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.ListOffsetsRequest.ListOffsetsPartition;
import io.tideline.protocol.message.ListOffsetsRequest.ListOffsetsTopic;
import io.tideline.protocol.message.ListOffsetsResponse.ListOffsetsPartitionResponse;
import io.tideline.protocol.message.ListOffsetsResponse.ListOffsetsTopicResponse;
import io.tideline.protocol.offset.OffsetSearch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Asks one leader for offsets by time. */
final class OffsetLookup {
    static final long LATEST = OffsetSearch.LATEST;
    static final long EARLIEST = OffsetSearch.EARLIEST;

    /** {@code timestamp} may be one of the constants. */
    record Query(TopicPartition partition, int leaderEpoch, long timestamp) {}

    /** One partition's answer. */
    record Found(TopicPartition partition, short errorCode, long offset) {
        long orThrow() {
            ClientErrors.check(errorCode, null, "look up an offset of " + partition);
            return offset;
        }
    }

    private OffsetLookup() {}

    /** As {@link OffsetSearch#find}. */
    static CompletableFuture<Map<TopicPartition, Found>> find(
            Connection leader, List<Query> queries, Isolation isolation, Patience patience) {
        return new OffsetSearch(
                        request -> leader.call(Apis.LIST_OFFSETS, request, patience), WireTypes.codeOf(isolation))
                .find(ByTopic.group(
                        queries,
                        Query::partition,
                        query -> new ListOffsetsPartition(
                                query.partition().partition(), query.leaderEpoch(), query.timestamp()),
                        ListOffsetsTopic::new))
                .thenApply(topics -> {
                    Map<TopicPartition, Found> found = new HashMap<>();
                    ByTopic.flatten(
                                    topics,
                                    ListOffsetsTopicResponse::name,
                                    ListOffsetsTopicResponse::partitions,
                                    ListOffsetsPartitionResponse::partitionIndex)
                            .forEach((partition, answer) ->
                                    found.put(partition, new Found(partition, answer.errorCode(), answer.offset())));
                    return found;
                });
    }
}
