package io.tideline.broker.api.offsets;

import static io.tideline.broker.access.AuthorizedSplit.each;
import static io.tideline.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.tideline.protocol.acl.AclOperation.DELETE;
import static io.tideline.protocol.acl.AclOperation.DESCRIBE;
import static io.tideline.protocol.acl.ResourceType.TOPIC;

import io.tideline.broker.access.AuthorizationResult;
import io.tideline.broker.access.AuthorizedSplit;
import io.tideline.broker.access.Rights;
import io.tideline.protocol.message.DeleteRecordsRequest;
import io.tideline.protocol.message.DeleteRecordsResponse;
import io.tideline.protocol.message.DeleteRecordsResponse.DeleteRecordsPartitionResult;
import io.tideline.protocol.message.DeleteRecordsResponse.DeleteRecordsTopicResult;
import io.tideline.protocol.message.ListOffsetsRequest;
import io.tideline.protocol.message.ListOffsetsResponse;
import io.tideline.protocol.message.ListOffsetsResponse.ListOffsetsPartitionResponse;
import io.tideline.protocol.message.ListOffsetsResponse.ListOffsetsTopicResponse;
import io.tideline.protocol.message.OffsetForLeaderEpochRequest;
import io.tideline.protocol.message.OffsetForLeaderEpochResponse;
import io.tideline.protocol.message.OffsetForLeaderEpochResponse.EpochEndOffset;
import io.tideline.protocol.message.OffsetForLeaderEpochResponse.OffsetForLeaderTopicResult;

/**
 * The guards of the APIs that ask about a partition's offsets or move its start. Each decides by name, before any
 * lookup.
 */
public final class OffsetGuards {
    private static final short DENIED = TOPIC_AUTHORIZATION_FAILED.code();

    private OffsetGuards() {}

    public static AuthorizationResult<ListOffsetsRequest, ListOffsetsResponse> listOffsets(
            ListOffsetsRequest request, Rights rights) {
        return AuthorizedSplit.of(
                        request.topics(),
                        topic -> rights.grants(DESCRIBE, TOPIC, topic.name()),
                        topic -> new ListOffsetsTopicResponse(
                                topic.name(),
                                each(
                                        topic.partitions(),
                                        one -> new ListOffsetsPartitionResponse(
                                                one.partitionIndex(), DENIED, -1, -1, -1))))
                .pass(
                        topics -> new ListOffsetsRequest(
                                request.replicaId(), request.isolationLevel(), topics, request.timeoutMs()),
                        ListOffsetsResponse::topics,
                        topics -> new ListOffsetsResponse(0, topics));
    }

    public static AuthorizationResult<OffsetForLeaderEpochRequest, OffsetForLeaderEpochResponse> endOfEpoch(
            OffsetForLeaderEpochRequest request, Rights rights) {
        return AuthorizedSplit.of(
                        request.topics(),
                        topic -> rights.grants(DESCRIBE, TOPIC, topic.topic()),
                        topic -> new OffsetForLeaderTopicResult(
                                topic.topic(),
                                each(topic.partitions(), one -> new EpochEndOffset(DENIED, one.partition(), -1, -1))))
                .pass(
                        topics -> new OffsetForLeaderEpochRequest(request.replicaId(), topics),
                        OffsetForLeaderEpochResponse::topics,
                        topics -> new OffsetForLeaderEpochResponse(0, topics));
    }

    public static AuthorizationResult<DeleteRecordsRequest, DeleteRecordsResponse> deleteRecords(
            DeleteRecordsRequest request, Rights rights) {
        return AuthorizedSplit.of(
                        request.topics(),
                        topic -> rights.grants(DELETE, TOPIC, topic.name()),
                        topic -> new DeleteRecordsTopicResult(
                                topic.name(),
                                each(
                                        topic.partitions(),
                                        one -> new DeleteRecordsPartitionResult(one.partitionIndex(), -1, DENIED))))
                .pass(
                        topics -> new DeleteRecordsRequest(topics, request.timeoutMs()),
                        DeleteRecordsResponse::topics,
                        topics -> new DeleteRecordsResponse(0, topics));
    }
}
