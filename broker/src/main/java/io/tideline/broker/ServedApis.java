package io.tideline.broker;

import io.tideline.broker.access.GuardedApis;
import io.tideline.broker.api.ApiContext;
import io.tideline.broker.api.InternalTopicCreator;
import io.tideline.broker.api.cluster.ClusterApis;
import io.tideline.broker.api.config.ConfigApis;
import io.tideline.broker.api.config.SettingSources;
import io.tideline.broker.api.fetch.FetchApis;
import io.tideline.broker.api.group.GroupApis;
import io.tideline.broker.api.metadata.MetadataApis;
import io.tideline.broker.api.offsets.OffsetApis;
import io.tideline.broker.api.produce.CodecThreads;
import io.tideline.broker.api.produce.ProduceApis;
import io.tideline.broker.api.security.SecurityApis;
import io.tideline.broker.api.topic.TopicApis;
import io.tideline.broker.api.transaction.TransactionApis;
import io.tideline.broker.machine.LogLevels;
import io.tideline.metadata.image.InternalTopic;
import java.util.OptionalInt;

/** The APIs that a node serves, area by area. Each is behind its guard, unless its handler takes the caller's rights itself. */
final class ServedApis {
    private ServedApis() {}

    static void register(GuardedApis apis, ApiContext node, CodecThreads codecs, LogLevels logLevels) {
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
