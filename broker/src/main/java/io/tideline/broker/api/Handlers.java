package io.tideline.broker.api;

import io.tideline.broker.LogLevels;
import io.tideline.broker.access.GuardedApis;
import io.tideline.metadata.topic.InternalTopic;
import java.util.OptionalInt;

/** The APIs that a node serves, area by area. Each is behind its guard, unless its handler takes the caller's rights itself. */
public final class Handlers {
    private Handlers() {}

    public static void register(GuardedApis apis, ApiContext node, CodecThreads codecs, LogLevels logLevels) {
        SettingSources sources = new SettingSources(node::image, node.config());
        InternalTopicCreator offsetsTopic = new InternalTopicCreator(
                node.control(),
                InternalTopic.OFFSETS,
                node.config().offsetsTopicPartitions(),
                node.config().offsetsTopicReplicas(),
                OptionalInt.empty());
        ProduceApis.register(apis, node, codecs);
        FetchApis.register(apis, node);
        OffsetApis.register(apis, node);
        MetadataApis.register(apis, node, offsetsTopic);
        TopicApis.register(apis, node, sources);
        ConfigApis.register(apis, node, sources, logLevels);
        ClusterApis.register(apis, node);
        SecurityApis.register(apis, node);
        GroupApis.register(apis, node);
        TransactionApis.register(apis, node, offsetsTopic);
    }
}
