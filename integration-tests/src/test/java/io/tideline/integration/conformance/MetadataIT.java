package io.tideline.integration.conformance;

import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawPartition;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeClusterResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MetadataIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(Clusters.THREE_NODES);

    @Test
    void emptyListMeansAllTopicsAtVersionZero(Cluster cluster) {
        String topic = RawPartition.create(cluster).topic();

        assertThat(topics(cluster, new MetadataRequestData().setTopics(List.of()), 0))
                .contains(topic);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 12})
    void laterVersionsTakeNullForAllAndEmptyForNone(int version, Cluster cluster) {
        String topic = RawPartition.create(cluster).topic();

        assertThat(topics(cluster, new MetadataRequestData().setTopics(null), version))
                .contains(topic);
        assertThat(topics(cluster, new MetadataRequestData().setTopics(List.of()), version))
                .isEmpty();
    }

    @Test
    void topicCanBeLookedUpByItsId(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);

        assertThat(lookUp(cluster, partition.topicId()).name()).isEqualTo(partition.topic());
        assertThatError(lookUp(cluster, new Uuid(7, 7)).errorCode()).isEqualTo(Errors.UNKNOWN_TOPIC_ID);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void everyNodeDescribesTheSameClusterAndNamesALiveController(int version, Cluster cluster) {
        String clusterId = cluster.node(1)
                .call(Requests.metadata(), 12, MetadataResponseData.class)
                .clusterId();
        assertThat(clusterId).isNotBlank();

        for (ClusterNode node : cluster.nodes()) {
            MetadataResponseData metadata = node.call(Requests.metadata(), 12, MetadataResponseData.class);
            DescribeClusterResponseData description =
                    node.call(new DescribeClusterRequestData(), version, DescribeClusterResponseData.class);

            assertThat(metadata.controllerId()).isIn(1, 2, 3);
            assertThat(description.controllerId()).isIn(1, 2, 3);
            assertThat(description.clusterId()).isEqualTo(clusterId);
            assertThat(description.brokers())
                    .map(broker -> broker.host() + ":" + broker.port())
                    .containsExactlyInAnyOrderElementsOf(
                            cluster.nodes().stream().map(ClusterNode::address).toList());
        }
    }

    @Test
    void askingForAnUnknownTopicCreatesItWithTheDefaults(Cluster cluster) {
        String topic = Names.fresh("automatic");

        MetadataResponseTopic first = describe(cluster, Requests.metadata(topic).setAllowAutoTopicCreation(true));

        // The topic itself will do, and so will either error on which clients ask again.
        assertThatError(first.errorCode())
                .isIn(Errors.NONE, Errors.UNKNOWN_TOPIC_OR_PARTITION, Errors.LEADER_NOT_AVAILABLE);
        cluster.topics().awaitFullIsr(topic);
        assertThat(cluster.topics().partitions(topic))
                .hasSize(Clusters.DEFAULT_PARTITIONS)
                .allMatch(partition -> partition.replicaNodes().size() == Clusters.DEFAULT_REPLICAS);
    }

    @Test
    void clientCanDeclineAutoCreation(Cluster cluster) {
        String topic = Names.fresh("declined");

        assertThatError(describe(cluster, Requests.metadata(topic)).errorCode())
                .isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);

        // Had the question started a creation, this one would find the name taken.
        cluster.topics().create(Requests.topic(topic, 1, 1));
        assertThat(cluster.topics().partitions(topic)).hasSize(1);
    }

    @Test
    void illegalNameIsNotAutoCreated(Cluster cluster) {
        MetadataRequestData request = Requests.metadata("no spaces").setAllowAutoTopicCreation(true);

        assertThatError(describe(cluster, request).errorCode()).isEqualTo(Errors.INVALID_TOPIC_EXCEPTION);
        assertThat(topics(cluster, new MetadataRequestData().setTopics(null), 12))
                .doesNotContain("no spaces");
    }

    @Test
    void topicAskedForByIdUnderManyNamesIsDescribedOnce(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        MetadataRequestData request = Requests.metadata("one", "another");
        request.topics().forEach(topic -> topic.setTopicId(partition.topicId()));

        assertThat(partition
                        .node()
                        .call(request, 12, MetadataResponseData.class)
                        .topics())
                .hasSize(1);
    }

    private static MetadataResponseTopic lookUp(Cluster cluster, Uuid id) {
        return describe(
                cluster,
                Requests.metadata()
                        .setTopics(
                                List.of(new MetadataRequestTopic().setName(null).setTopicId(id))));
    }

    private static MetadataResponseTopic describe(Cluster cluster, MetadataRequestData request) {
        return cluster.node(1)
                .call(request, 12, MetadataResponseData.class)
                .topics()
                .iterator()
                .next();
    }

    private static List<String> topics(Cluster cluster, MetadataRequestData request, int version) {
        return cluster.node(1).call(request, version, MetadataResponseData.class).topics().stream()
                .map(MetadataResponseTopic::name)
                .toList();
    }
}
