package io.tideline.integration.conformance;

import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawPartition;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopicConfig;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData.DescribeConfigsResource;
import org.apache.kafka.common.message.DescribeConfigsResponseData;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResult;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DescribeConfigsIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(Clusters.THREE_NODES);

    /** What Streams, Connect and MirrorMaker set on the topics that they create. */
    private static final Map<String, String> STANDARD_CONFIGS = Map.ofEntries(
            Map.entry("cleanup.policy", "compact,delete"),
            Map.entry("compression.type", "producer"),
            Map.entry("delete.retention.ms", "3600000"),
            Map.entry("file.delete.delay.ms", "1000"),
            Map.entry("flush.messages", "1000"),
            Map.entry("flush.ms", "1000"),
            Map.entry("index.interval.bytes", "8192"),
            Map.entry("max.compaction.lag.ms", "86400000"),
            Map.entry("max.message.bytes", "2000000"),
            Map.entry("message.timestamp.after.max.ms", "7200000"),
            Map.entry("message.timestamp.before.max.ms", "7200000"),
            Map.entry("message.timestamp.type", "CreateTime"),
            Map.entry("min.cleanable.dirty.ratio", "0.25"),
            Map.entry("min.compaction.lag.ms", "1000"),
            Map.entry("min.insync.replicas", "2"),
            Map.entry("preallocate", "false"),
            Map.entry("retention.bytes", "-1"),
            Map.entry("retention.ms", "-1"),
            Map.entry("segment.bytes", "52428800"),
            Map.entry("segment.index.bytes", "1048576"),
            Map.entry("segment.jitter.ms", "1000"),
            Map.entry("segment.ms", "600000"),
            Map.entry("unclean.leader.election.enable", "false"));

    private record Setting(String value, ConfigSource source) {}

    @Test
    void standardTopicConfigsAreAcceptedAndReportedAsTheTopicsOwn(Cluster cluster) {
        CreatableTopic topic = Requests.topic(Names.fresh("configured"), 1, 3);
        STANDARD_CONFIGS.forEach((key, value) ->
                topic.configs().add(new CreatableTopicConfig().setName(key).setValue(value)));
        cluster.topics().create(topic);

        Map<String, Setting> described = settings(cluster.node(2), topicResource(topic.name()), 4);

        STANDARD_CONFIGS.forEach((key, value) ->
                assertThat(described).containsEntry(key, new Setting(value, ConfigSource.TOPIC_CONFIG)));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void configsThatATopicDoesNotSetAreReportedAsDefaults(int version, Cluster cluster) {
        String topic = RawPartition.create(cluster).topic();

        assertThat(settings(cluster.node(1), topicResource(topic), version))
                .containsKeys(STANDARD_CONFIGS.keySet().toArray(String[]::new))
                .containsEntry("cleanup.policy", new Setting("delete", ConfigSource.DEFAULT_CONFIG))
                .containsEntry("max.message.bytes", new Setting("1048588", ConfigSource.DEFAULT_CONFIG))
                .containsEntry("message.timestamp.type", new Setting("CreateTime", ConfigSource.DEFAULT_CONFIG));
    }

    @Test
    void nullOrEmptyListOfKeysMeansAllAndAnyOtherSelects(Cluster cluster) {
        String topic = RawPartition.create(cluster).topic();
        ClusterNode node = cluster.node(1);
        Map<String, Setting> all = settings(node, topicResource(topic), 4);

        assertThat(settings(node, topicResource(topic).setConfigurationKeys(List.of()), 4))
                .isNotEmpty()
                .isEqualTo(all);
        assertThat(settings(node, topicResource(topic).setConfigurationKeys(List.of("retention.ms", "no.such.key")), 4))
                .containsOnlyKeys("retention.ms");
    }

    @Test
    void nodeTellsWhatItsFileSetsFromWhatIsDefault(Cluster cluster) {
        DescribeConfigsResource broker = resource(ConfigResource.Type.BROKER, "2");

        assertThat(settings(cluster.node(2), broker, 4))
                .containsEntry("node.id", new Setting("2", ConfigSource.STATIC_BROKER_CONFIG))
                .containsEntry("num.partitions", new Setting("4", ConfigSource.STATIC_BROKER_CONFIG))
                .containsEntry("default.replication.factor", new Setting("2", ConfigSource.STATIC_BROKER_CONFIG))
                .containsEntry("auto.create.topics.enable", new Setting("true", ConfigSource.DEFAULT_CONFIG))
                .containsEntry("connections.max.idle.ms", new Setting("600000", ConfigSource.DEFAULT_CONFIG));
    }

    @Test
    void unknownTopicAndAnotherNodesSettingsAreErrors(Cluster cluster) {
        assertThatError(describe(cluster.node(1), topicResource("never-made"), 4)
                        .errorCode())
                .isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
        assertThatError(describe(cluster.node(1), resource(ConfigResource.Type.BROKER, "2"), 4)
                        .errorCode())
                .isEqualTo(Errors.INVALID_REQUEST);
    }

    private static DescribeConfigsResource topicResource(String topic) {
        return resource(ConfigResource.Type.TOPIC, topic);
    }

    private static DescribeConfigsResource resource(ConfigResource.Type type, String name) {
        return new DescribeConfigsResource()
                .setResourceType(type.id())
                .setResourceName(name)
                .setConfigurationKeys(null);
    }

    private static DescribeConfigsResult describe(ClusterNode node, DescribeConfigsResource resource, int version) {
        DescribeConfigsRequestData request = new DescribeConfigsRequestData().setResources(List.of(resource));
        return node.call(request, version, DescribeConfigsResponseData.class)
                .results()
                .get(0);
    }

    private static Map<String, Setting> settings(ClusterNode node, DescribeConfigsResource resource, int version) {
        DescribeConfigsResult result = describe(node, resource, version);
        assertThatError(result.errorCode()).isEqualTo(Errors.NONE);
        return result.configs().stream()
                .collect(toMap(
                        config -> config.name(),
                        config -> new Setting(config.value(), ConfigSource.forId(config.configSource()))));
    }
}
