package io.tideline.broker.api;

import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.broker.config.NodeConfig;
import io.tideline.broker.control.ControlPlane;
import io.tideline.broker.listener.ApiTable;
import io.tideline.broker.partition.Partitions;
import io.tideline.metadata.topic.InternalTopic;
import io.tideline.protocol.message.Apis;

/** The APIs that a node serves. */
public final class Handlers {
    private Handlers() {}

    public static void register(
            ApiTable apis, NodeConfig config, Partitions partitions, ControlPlane control, MeterRegistry meters) {

        ClusterFacts cluster = new ClusterFacts(config.nodeId(), control);
        ReadFailures readFailures = new ReadFailures(meters);
        InternalTopicCreator offsetsTopic = new InternalTopicCreator(
                control, InternalTopic.OFFSETS, config.offsetsTopicPartitions(), config.offsetsTopicReplicas());
        apis.serve(Apis.PRODUCE, new ProduceHandler(partitions, () -> control.controllerId() >= 0, meters))
                .serve(Apis.FETCH, new FetchHandler(partitions, readFailures, meters))
                .serve(Apis.LIST_OFFSETS, new ListOffsetsHandler(partitions, readFailures))
                .serve(Apis.OFFSET_FOR_LEADER_EPOCH, new OffsetForLeaderEpochHandler(partitions))
                .serve(
                        Apis.METADATA,
                        new MetadataHandler(partitions, cluster, control, offsetsTopic, config.autoCreateTopics()))
                .serve(Apis.CREATE_TOPICS, new CreateTopicsHandler(control, config.topicDefaults()))
                .serve(Apis.DELETE_RECORDS, new DeleteRecordsHandler(partitions))
                .serve(Apis.CREATE_PARTITIONS, new CreatePartitionsHandler(control))
                .serve(Apis.DELETE_TOPICS, new DeleteTopicsHandler(control))
                .serve(Apis.DESCRIBE_CLUSTER, new DescribeClusterHandler(partitions::image, cluster))
                .serve(Apis.DESCRIBE_CONFIGS, new DescribeConfigsHandler(partitions::image, config));
        AlterConfigsHandlers configs = new AlterConfigsHandlers(control);
        ReassignmentHandlers moves = new ReassignmentHandlers(partitions::image, control);
        NodeHandlers nodes = new NodeHandlers(partitions::image, control, config.switches());
        apis.serve(Apis.ALTER_CONFIGS, configs::replace)
                .serve(Apis.INCREMENTAL_ALTER_CONFIGS, configs::edit)
                .serve(Apis.ELECT_LEADERS, new ElectLeadersHandler(partitions::image, control))
                .serve(Apis.ALTER_PARTITION_REASSIGNMENTS, moves::alter)
                .serve(Apis.LIST_PARTITION_REASSIGNMENTS, moves::list)
                .serve(Apis.ALTER_REPLICA_LOG_DIRS, new AlterReplicaLogDirsHandler(config.dataFolder()))
                .serve(Apis.DESCRIBE_LOG_DIRS, new DescribeLogDirsHandler(partitions, config.dataFolder()))
                .serve(Apis.UNREGISTER_BROKER, nodes::unregister)
                .serve(Apis.ALTER_NODE, nodes::alter)
                .serve(Apis.DESCRIBE_NODES, nodes::describe);
        TransactionHandlers transactions = new TransactionHandlers(partitions, offsetsTopic);
        TransactionViews views = new TransactionViews(partitions);
        apis.serve(Apis.INIT_PRODUCER_ID, transactions::initProducerId)
                .serve(Apis.ADD_PARTITIONS_TO_TXN, transactions::addPartitions)
                .serve(Apis.ADD_OFFSETS_TO_TXN, transactions::addOffsets)
                .serve(Apis.END_TXN, transactions::end)
                .serve(Apis.TXN_OFFSET_COMMIT, new TxnOffsetCommitHandler(partitions))
                .serve(Apis.LIST_TRANSACTIONS, views::list)
                .serve(Apis.DESCRIBE_TRANSACTIONS, views::describe)
                .serve(Apis.DESCRIBE_PRODUCERS, views::describeProducers);
        InternalTopicCreator transactionTopic = new InternalTopicCreator(
                control,
                InternalTopic.TRANSACTIONS,
                config.transactionTopicPartitions(),
                config.transactionTopicReplicas());

        VoterHandlers voters = new VoterHandlers(control);
        apis.serve(Apis.DESCRIBE_QUORUM, voters::describe)
                .serve(Apis.ADD_RAFT_VOTER, voters::add)
                .serve(Apis.REMOVE_RAFT_VOTER, voters::remove);
        apis.serve(Apis.FIND_COORDINATOR, new FindCoordinatorHandler(partitions, offsetsTopic, transactionTopic))
                .serve(Apis.JOIN_GROUP, new JoinGroupHandler(partitions))
                .serve(Apis.SYNC_GROUP, new SyncGroupHandler(partitions))
                .serve(Apis.HEARTBEAT, new HeartbeatHandler(partitions))
                .serve(Apis.LEAVE_GROUP, new LeaveGroupHandler(partitions))
                .serve(Apis.CONSUMER_GROUP_HEARTBEAT, new ConsumerGroupHeartbeatHandler(partitions))
                .serve(Apis.CONSUMER_GROUP_DESCRIBE, new ConsumerGroupDescribeHandler(partitions))
                .serve(Apis.OFFSET_COMMIT, new OffsetCommitHandler(partitions))
                .serve(Apis.OFFSET_FETCH, new OffsetFetchHandler(partitions))
                .serve(Apis.OFFSET_DELETE, new OffsetDeleteHandler(partitions))
                .serve(Apis.LIST_GROUPS, new ListGroupsHandler(partitions))
                .serve(Apis.DESCRIBE_GROUPS, new DescribeGroupsHandler(partitions))
                .serve(Apis.DELETE_GROUPS, new DeleteGroupsHandler(partitions))
                .serve(Apis.DESCRIBE_REBALANCES, new DescribeRebalancesHandler(partitions));
    }
}
