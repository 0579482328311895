package io.tideline.broker.api.metadata;

import io.tideline.broker.access.GuardedApis;
import io.tideline.broker.api.ApiContext;
import io.tideline.broker.api.InternalTopicCreator;
import io.tideline.broker.config.NodeConfig;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.protocol.message.Apis;

/** The APIs by which clients find leaders and coordinators. */
public final class MetadataApis {
    private MetadataApis() {}

    public static void register(GuardedApis apis, ApiContext node, InternalTopicCreator offsetsTopic) {
        NodeConfig config = node.config();
        InternalTopicCreator transactionTopic = new InternalTopicCreator(
                node.control(),
                InternalTopic.TRANSACTIONS,
                config.transactionTopicPartitions(),
                config.transactionTopicReplicas(),
                config.transactionTopicMinInSyncReplicas());
        apis.serve(
                        Apis.METADATA,
                        new MetadataHandler(
                                node.metadata(),
                                node.router(),
                                node.cluster(),
                                node.control(),
                                offsetsTopic,
                                config.autoCreateTopics(),
                                config.numPartitions()))
                .serve(
                        Apis.DESCRIBE_TOPIC_PARTITIONS,
                        new DescribeTopicPartitionsHandler(
                                node.metadata(), node.router(), config.maxDescribedPartitions()))
                .serve(
                        Apis.FIND_COORDINATOR,
                        new FindCoordinatorHandler(node.metadata(), node.router(), offsetsTopic, transactionTopic));
    }
}
