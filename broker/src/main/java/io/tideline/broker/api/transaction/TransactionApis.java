package io.tideline.broker.api.transaction;

import static io.tideline.broker.access.GuardedApis.guarded;
import static io.tideline.broker.access.GuardedApis.resolved;

import io.tideline.broker.access.Guard;
import io.tideline.broker.access.GuardedApis;
import io.tideline.broker.access.TopicIds;
import io.tideline.broker.api.ApiContext;
import io.tideline.broker.api.InternalTopicCreator;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.message.Apis;

/** The APIs of producer ids and transactions. */
public final class TransactionApis {
    private TransactionApis() {}

    public static void register(GuardedApis apis, ApiContext node, InternalTopicCreator offsetsTopic) {
        TransactionHandlers transactions = new TransactionHandlers(
                node.metadata(), node.shard(), node.transactions(), node.producerIds(), offsetsTopic);
        TopicIds topicIds = new TopicIds(node::image);
        TransactionViews views = new TransactionViews(node.metadata(), node.shard(), node.transactions());
        apis.serve(Apis.INIT_PRODUCER_ID, TransactionGuards::initProducerId, transactions::initProducerId)
                .serve(Apis.ADD_PARTITIONS_TO_TXN, TransactionGuards::addPartitions, transactions::addPartitions)
                .serve(Apis.ADD_OFFSETS_TO_TXN, TransactionGuards::addOffsets, transactions::addOffsets)
                .serve(Apis.END_TXN, TransactionGuards::end, transactions::end)
                .serve(
                        Apis.TXN_OFFSET_COMMIT,
                        resolved(
                                (request, rights) -> TransactionGuards.withTopicNames(topicIds, request, rights),
                                guarded(
                                        TransactionGuards::commitOffsets,
                                        new TxnOffsetCommitHandler(
                                                node.metadata(), node.shard(), node.groups(), node.transactions()))))
                .serve(
                        Apis.WRITE_TXN_MARKERS,
                        Guard.onCluster(AclOperation.ALTER, WriteTxnMarkersHandler::unwritten),
                        new WriteTxnMarkersHandler(node.router(), node.shard(), node.transactions()))
                .serve(Apis.LIST_TRANSACTIONS, TransactionGuards::list, views::list)
                .serve(Apis.DESCRIBE_TRANSACTIONS, TransactionGuards::describe, views::describe)
                .serve(Apis.DESCRIBE_PRODUCERS, TransactionGuards::describeProducers, views::describeProducers);
    }
}
