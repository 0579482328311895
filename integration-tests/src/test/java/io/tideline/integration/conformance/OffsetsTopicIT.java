package io.tideline.integration.conformance;

import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.TidelineOnly;
import java.util.List;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicResult;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData.DeleteTopicState;
import org.apache.kafka.common.message.DeleteTopicsResponseData;
import org.apache.kafka.common.message.DeleteTopicsResponseData.DeletableTopicResult;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What clients can and cannot do with the internal topic. */
class OffsetsTopicIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(Clusters.THREE_NODES);

    private static final String OFFSETS = "__consumer_offsets";

    private RawPartition first;

    @BeforeEach
    void askForTheTopic(Cluster cluster) {
        cluster.node(1)
                .call(Requests.metadata(OFFSETS).setAllowAutoTopicCreation(true), 12, MetadataResponseData.class);
        ClusterNode leader = cluster.topics().leader(OFFSETS, 0);
        first = new RawPartition(OFFSETS, describe(cluster, OFFSETS).topicId(), 0, leader);
    }

    @Test
    void isMarkedInternalAndDoesNotTakeTheDefaultsOfOtherTopics(Cluster cluster) {
        MetadataResponseTopic topic = describe(cluster, OFFSETS);

        assertThat(topic.isInternal()).isTrue();
        assertThat(topic.partitions())
                .hasSize(50)
                .allSatisfy(partition -> assertThat(partition.replicaNodes()).hasSize(3));
        assertThat(describe(cluster, RawPartition.create(cluster).topic()).isInternal())
                .isFalse();
    }

    @Test
    void canBeReadButNotWritten() {
        PartitionProduceResponse written = first.produce(batch("stray"));

        assertThatError(written.errorCode()).isEqualTo(Errors.INVALID_TOPIC_EXCEPTION);
        assertThatError(first.fetch(first.endOffset()).errorCode()).isEqualTo(Errors.NONE);
    }

    @Test
    @TidelineOnly("Kafka gives no message")
    void refusedWriteSaysWhy() {
        assertThat(first.produce(batch("stray")).errorMessage()).contains(OFFSETS, "internal");
    }

    @ParameterizedTest
    @ValueSource(strings = {OFFSETS, "__consumer.offsets"})
    @TidelineOnly("Kafka lets a client take the name first")
    void nameIsReserved(String name, Cluster cluster) {
        CreatableTopicResult result = cluster.node(2)
                .call(Requests.create(Requests.topic(name, 1, 1)), 7, CreateTopicsResponseData.class)
                .topics()
                .find(name);

        assertThatError(result.errorCode()).isEqualTo(Errors.INVALID_TOPIC_EXCEPTION);
        assertThat(result.errorMessage()).contains(name, "internal");
    }

    @Test
    @TidelineOnly("Kafka deletes it")
    void cannotBeDeletedByNameOrById(Cluster cluster) {
        DeleteTopicsRequestData byId =
                new DeleteTopicsRequestData().setTopics(List.of(new DeleteTopicState().setTopicId(first.topicId())));

        for (DeleteTopicsRequestData request : List.of(Requests.delete(OFFSETS, 6), byId)) {
            DeletableTopicResult result = cluster.node(2)
                    .call(request, 6, DeleteTopicsResponseData.class)
                    .responses()
                    .find(OFFSETS);

            assertThatError(result.errorCode()).isEqualTo(Errors.INVALID_TOPIC_EXCEPTION);
            assertThat(result.errorMessage()).contains(OFFSETS, "internal");
        }
        assertThat(describe(cluster, OFFSETS).topicId()).isEqualTo(first.topicId());
    }

    private static MetadataResponseTopic describe(Cluster cluster, String name) {
        return cluster.node(1)
                .call(Requests.metadata(name), 12, MetadataResponseData.class)
                .topics()
                .find(name);
    }
}
