package io.tideline.broker.api.transaction;

import static io.tideline.broker.access.AuthorizedSplit.each;
import static io.tideline.broker.access.AuthorizedSplit.only;
import static io.tideline.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static io.tideline.protocol.ErrorCode.GROUP_AUTHORIZATION_FAILED;
import static io.tideline.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.tideline.protocol.ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
import static io.tideline.protocol.acl.AclOperation.DESCRIBE;
import static io.tideline.protocol.acl.AclOperation.IDEMPOTENT_WRITE;
import static io.tideline.protocol.acl.AclOperation.READ;
import static io.tideline.protocol.acl.AclOperation.WRITE;
import static io.tideline.protocol.acl.ResourceType.GROUP;
import static io.tideline.protocol.acl.ResourceType.TOPIC;
import static io.tideline.protocol.acl.ResourceType.TRANSACTIONAL_ID;

import io.tideline.broker.access.AuthorizationResult;
import io.tideline.broker.access.AuthorizedSplit;
import io.tideline.broker.access.Rights;
import io.tideline.broker.access.TopicIds;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.message.AddOffsetsToTxnRequest;
import io.tideline.protocol.message.AddOffsetsToTxnResponse;
import io.tideline.protocol.message.AddPartitionsToTxnRequest;
import io.tideline.protocol.message.AddPartitionsToTxnResponse;
import io.tideline.protocol.message.AddPartitionsToTxnResponse.AddPartitionsToTxnPartitionResult;
import io.tideline.protocol.message.AddPartitionsToTxnResponse.AddPartitionsToTxnTopicResult;
import io.tideline.protocol.message.DescribeProducersRequest;
import io.tideline.protocol.message.DescribeProducersResponse;
import io.tideline.protocol.message.DescribeProducersResponse.PartitionResponse;
import io.tideline.protocol.message.DescribeProducersResponse.TopicResponse;
import io.tideline.protocol.message.DescribeTransactionsRequest;
import io.tideline.protocol.message.DescribeTransactionsResponse;
import io.tideline.protocol.message.EndTxnRequest;
import io.tideline.protocol.message.EndTxnResponse;
import io.tideline.protocol.message.InitProducerIdRequest;
import io.tideline.protocol.message.InitProducerIdResponse;
import io.tideline.protocol.message.ListTransactionsRequest;
import io.tideline.protocol.message.ListTransactionsResponse;
import io.tideline.protocol.message.TxnOffsetCommitRequest;
import io.tideline.protocol.message.TxnOffsetCommitRequest.TxnOffsetCommitRequestTopic;
import io.tideline.protocol.message.TxnOffsetCommitResponse;
import io.tideline.protocol.message.TxnOffsetCommitResponse.TxnOffsetCommitResponsePartition;
import io.tideline.protocol.message.TxnOffsetCommitResponse.TxnOffsetCommitResponseTopic;
import io.tideline.protocol.wire.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The guards of the APIs for producer ids and transactions. */
final class TransactionGuards {
    private static final short DENIED = TRANSACTIONAL_ID_AUTHORIZATION_FAILED.code();
    private static final long NO_PRODUCER = -1;
    private static final short NO_EPOCH = -1;

    private TransactionGuards() {}

    static AuthorizationResult<InitProducerIdRequest, InitProducerIdResponse> initProducerId(
            InitProducerIdRequest request, Rights rights) {
        String id = request.transactionalId();
        return AuthorizationResult.onlyIf(
                id == null
                        ? rights.allowsOnSomeTopic(WRITE) || rights.grantsOnCluster(IDEMPOTENT_WRITE)
                        : rights.grants(WRITE, TRANSACTIONAL_ID, id),
                request,
                () -> new InitProducerIdResponse(
                        0, id == null ? CLUSTER_AUTHORIZATION_FAILED.code() : DENIED, NO_PRODUCER, NO_EPOCH));
    }

    /** Authorizes all of the partitions or none. */
    static AuthorizationResult<AddPartitionsToTxnRequest, AddPartitionsToTxnResponse> addPartitions(
            AddPartitionsToTxnRequest request, Rights rights) {
        if (!request.transactions().isEmpty()) {
            // The form in which Kafka's brokers ask each other, on behalf of any producer.
            return AuthorizationResult.onlyIf(
                    rights.grantsOnCluster(AclOperation.CLUSTER_ACTION),
                    request,
                    () -> AddPartitionsToTxnResponse.builder()
                            .errorCode(CLUSTER_AUTHORIZATION_FAILED.code())
                            .build());
        }
        if (!rights.grants(WRITE, TRANSACTIONAL_ID, request.v3AndBelowTransactionalId())) {
            return new AuthorizationResult.Barred<>(notAdded(request, topic -> TRANSACTIONAL_ID_AUTHORIZATION_FAILED));
        }
        return AuthorizationResult.onlyIf(
                request.v3AndBelowTopics().stream().allMatch(topic -> rights.grants(WRITE, TOPIC, topic.name())),
                request,
                () -> notAdded(
                        request,
                        topic -> rights.allows(WRITE, TOPIC, topic)
                                ? ErrorCode.OPERATION_NOT_ATTEMPTED
                                : TOPIC_AUTHORIZATION_FAILED));
    }

    static AuthorizationResult<AddOffsetsToTxnRequest, AddOffsetsToTxnResponse> addOffsets(
            AddOffsetsToTxnRequest request, Rights rights) {
        ErrorCode error = checkOffsets(request.transactionalId(), request.groupId(), rights);
        return AuthorizationResult.onlyIf(
                error == ErrorCode.NONE, request, () -> new AddOffsetsToTxnResponse(0, error.code()));
    }

    static AuthorizationResult<TxnOffsetCommitRequest, TxnOffsetCommitResponse> commitOffsets(
            TxnOffsetCommitRequest request, Rights rights) {
        ErrorCode ofAll = checkOffsets(request.transactionalId(), request.groupId(), rights);
        short error = (ofAll == ErrorCode.NONE ? TOPIC_AUTHORIZATION_FAILED : ofAll).code();
        return pass(
                request,
                AuthorizedSplit.of(
                        request.topics(),
                        topic -> ofAll == ErrorCode.NONE && rights.grants(READ, TOPIC, topic.name()),
                        topic -> new TxnOffsetCommitResponseTopic(
                                topic.name(),
                                topic.topicId(),
                                each(
                                        topic.partitions(),
                                        one -> new TxnOffsetCommitResponsePartition(one.partitionIndex(), error)))));
    }

    /** Resolves the topic ids in newer requests to names. */
    static AuthorizationResult<TxnOffsetCommitRequest, TxnOffsetCommitResponse> withTopicNames(
            TopicIds topicIds, TxnOffsetCommitRequest request, Rights rights) {
        if (request.topics().stream().allMatch(topic -> topic.topicId().equals(Message.NO_UUID))) {
            return new AuthorizationResult.Open<>(request);
        }
        List<TxnOffsetCommitRequestTopic> named = new ArrayList<>();
        List<TxnOffsetCommitResponseTopic> unknown = new ArrayList<>();
        for (TxnOffsetCommitRequestTopic topic : request.topics()) {
            topicIds.nameOf(topic.topicId(), rights)
                    .ifPresentOrElse(
                            name -> named.add(
                                    new TxnOffsetCommitRequestTopic(name, topic.topicId(), topic.partitions())),
                            () -> unknown.add(new TxnOffsetCommitResponseTopic(
                                    "",
                                    topic.topicId(),
                                    each(
                                            topic.partitions(),
                                            one -> new TxnOffsetCommitResponsePartition(
                                                    one.partitionIndex(), ErrorCode.UNKNOWN_TOPIC_ID.code())))));
        }
        return pass(request, new AuthorizedSplit<>(named, unknown));
    }

    private static AuthorizationResult<TxnOffsetCommitRequest, TxnOffsetCommitResponse> pass(
            TxnOffsetCommitRequest request,
            AuthorizedSplit<TxnOffsetCommitRequestTopic, TxnOffsetCommitResponseTopic> split) {
        return split.pass(
                topics -> new TxnOffsetCommitRequest(
                        request.transactionalId(),
                        request.groupId(),
                        request.producerId(),
                        request.producerEpoch(),
                        request.generationIdOrMemberEpoch(),
                        request.memberId(),
                        request.groupInstanceId(),
                        topics),
                TxnOffsetCommitResponse::topics,
                topics -> new TxnOffsetCommitResponse(0, topics));
    }

    static AuthorizationResult<EndTxnRequest, EndTxnResponse> end(EndTxnRequest request, Rights rights) {
        return AuthorizationResult.onlyIf(
                rights.grants(WRITE, TRANSACTIONAL_ID, request.transactionalId()),
                request,
                () -> new EndTxnResponse(0, DENIED, NO_PRODUCER, NO_EPOCH));
    }

    static AuthorizationResult<DescribeProducersRequest, DescribeProducersResponse> describeProducers(
            DescribeProducersRequest request, Rights rights) {
        return AuthorizedSplit.of(
                        request.topics(),
                        topic -> rights.grants(READ, TOPIC, topic.name()),
                        topic -> new TopicResponse(
                                topic.name(),
                                each(
                                        topic.partitionIndexes(),
                                        index -> new PartitionResponse(
                                                index, ErrorCode.TOPIC_AUTHORIZATION_FAILED.code(), null, List.of()))))
                .pass(
                        DescribeProducersRequest::new,
                        DescribeProducersResponse::topics,
                        topics -> new DescribeProducersResponse(0, topics));
    }

    static AuthorizationResult<ListTransactionsRequest, ListTransactionsResponse> list(
            ListTransactionsRequest request, Rights rights) {
        return new AuthorizationResult.Amended<>(
                request,
                all -> new ListTransactionsResponse(
                        0,
                        all.errorCode(),
                        all.unknownStateFilters(),
                        only(
                                all.transactionStates(),
                                one -> rights.allows(DESCRIBE, TRANSACTIONAL_ID, one.transactionalId()))));
    }

    static AuthorizationResult<DescribeTransactionsRequest, DescribeTransactionsResponse> describe(
            DescribeTransactionsRequest request, Rights rights) {
        return AuthorizedSplit.of(
                        request.transactionalIds(),
                        id -> rights.grants(DESCRIBE, TRANSACTIONAL_ID, id),
                        id -> DescribeTransactionsResponse.TransactionState.builder()
                                .transactionalId(id)
                                .errorCode(DENIED)
                                .build())
                .pass(
                        DescribeTransactionsRequest::new,
                        response -> each(
                                response.transactionStates(),
                                one -> new DescribeTransactionsResponse.TransactionState(
                                        one.errorCode(),
                                        one.transactionalId(),
                                        one.transactionState(),
                                        one.transactionTimeoutMs(),
                                        one.transactionStartTimeMs(),
                                        one.producerId(),
                                        one.producerEpoch(),
                                        only(one.topics(), topic -> rights.sees(topic.topic())))),
                        states -> new DescribeTransactionsResponse(0, states));
    }

    private static ErrorCode checkOffsets(String transactionalId, String groupId, Rights rights) {
        if (!rights.grants(WRITE, TRANSACTIONAL_ID, transactionalId)) {
            return TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
        }
        return rights.grants(READ, GROUP, groupId) ? ErrorCode.NONE : GROUP_AUTHORIZATION_FAILED;
    }

    private static AddPartitionsToTxnResponse notAdded(
            AddPartitionsToTxnRequest request, Function<String, ErrorCode> errorOf) {
        return new AddPartitionsToTxnResponse(
                0, ErrorCode.NONE.code(), List.of(), each(request.v3AndBelowTopics(), topic -> {
                    short error = errorOf.apply(topic.name()).code();
                    return new AddPartitionsToTxnTopicResult(
                            topic.name(),
                            each(topic.partitions(), index -> new AddPartitionsToTxnPartitionResult(index, error)));
                }));
    }
}
