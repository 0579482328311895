package io.tideline.client.internal.consumer;

import io.tideline.client.Isolation;
import io.tideline.client.TopicPartition;
import io.tideline.client.internal.ByTopic;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.WireTypes;
import io.tideline.client.internal.network.NodeConnection;
import io.tideline.client.internal.network.RequestTimeouts;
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

/** Sends ListOffsets to one leader. */
public final class ListOffsetsClient {
    public static final long LATEST = OffsetSearch.LATEST;
    public static final long EARLIEST = OffsetSearch.EARLIEST;

    /** {@code timestamp} may be one of the constants. */
    public record Query(TopicPartition partition, int leaderEpoch, long timestamp) {}

    /** One partition's answer. */
    public record Found(TopicPartition partition, short errorCode, long offset) {
        public long orThrow() {
            ClientErrors.check(errorCode, null, "look up an offset of " + partition);
            return offset;
        }
    }

    private ListOffsetsClient() {}

    /** As {@link OffsetSearch#find}. */
    public static CompletableFuture<Map<TopicPartition, Found>> find(
            NodeConnection leader, List<Query> queries, Isolation isolation, RequestTimeouts timeouts) {
        return new OffsetSearch(
                        request -> leader.call(Apis.LIST_OFFSETS, request, timeouts), WireTypes.codeOf(isolation))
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
