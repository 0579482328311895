package io.tideline.broker.api.topic;

import io.tideline.broker.access.GuardedApis;
import io.tideline.broker.api.ApiContext;
import io.tideline.broker.api.config.SettingSources;
import io.tideline.protocol.message.Apis;

/** The APIs that create, grow and delete topics. */
public final class TopicApis {
    private TopicApis() {}

    public static void register(GuardedApis apis, ApiContext node, SettingSources sources) {
        apis.serve(
                        Apis.CREATE_TOPICS,
                        TopicGuards::create,
                        new CreateTopicsHandler(
                                node.metadata(), node.control(), node.config().numPartitions(), sources))
                .serve(
                        Apis.CREATE_PARTITIONS,
                        TopicGuards::grow,
                        new CreatePartitionsHandler(node::image, node.control()))
                .serve(
                        Apis.DELETE_TOPICS,
                        TopicGuards.delete(node::image),
                        new DeleteTopicsHandler(
                                node::image, node.control(), node.config().deletesTopics()));
    }
}
