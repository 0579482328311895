package io.tideline.integration.conformance;

import static io.tideline.harness.wire.Requests.topic;
import static io.tideline.harness.wire.Requests.topicOn;
import static io.tideline.harness.wire.Requests.withConfig;
import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.Batches.values;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.TidelineOnly;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicResult;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData.DeleteTopicState;
import org.apache.kafka.common.message.DeleteTopicsResponseData;
import org.apache.kafka.common.message.DeleteTopicsResponseData.DeletableTopicResult;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CreateAndDeleteTopicsIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(Clusters.THREE_NODES);

    /** The cause is a pattern that the error's message must contain. */
    private record BadTopic(String flaw, CreatableTopic topic, Errors error, String cause) {
        @Override
        public String toString() {
            return flaw;
        }
    }

    static List<BadTopic> badTopics() {
        CreatableTopic sound = topic("refused", 1, 3);
        return List.of(
                new BadTopic("an empty name", topic("", 1, 1), Errors.INVALID_TOPIC_EXCEPTION, "empty"),
                new BadTopic(
                        "a name that is a parent folder", topic("..", 1, 1), Errors.INVALID_TOPIC_EXCEPTION, "\\.\\."),
                new BadTopic("a slash in the name", topic("a/b", 1, 1), Errors.INVALID_TOPIC_EXCEPTION, "a/b"),
                new BadTopic("a name too long", topic("x".repeat(250), 1, 1), Errors.INVALID_TOPIC_EXCEPTION, "249"),
                new BadTopic("no partitions", topic("refused", 0, 1), Errors.INVALID_PARTITIONS, "partition"),
                new BadTopic("no replicas", topic("refused", 1, 0), Errors.INVALID_REPLICATION_FACTOR, "replica"),
                new BadTopic(
                        "more replicas than nodes", topic("refused", 1, 5), Errors.INVALID_REPLICATION_FACTOR, "5.*3"),
                new BadTopic("an unknown node", topicOn("refused", 1, 77), Errors.INVALID_REPLICA_ASSIGNMENT, "77"),
                new BadTopic("a node named twice", topicOn("refused", 2, 2), Errors.INVALID_REPLICA_ASSIGNMENT, "2"),
                new BadTopic(
                        "both counts and an assignment",
                        topicOn("refused", 1).setNumPartitions(1),
                        Errors.INVALID_REQUEST,
                        "assign"),
                badConfig(sound, "retention.millis", "1"),
                badConfig(sound, "max.message.bytes", "plenty"),
                badConfig(sound, "max.message.bytes", "-1"),
                badConfig(sound, "message.timestamp.type", "Whenever"),
                badConfig(sound, "min.insync.replicas", "0"),
                badConfig(sound, "cleanup.policy", "shred"));
    }

    @ParameterizedTest
    @MethodSource("badTopics")
    void badTopicIsRefusedWithItsCauseAndNothingChanges(BadTopic bad, Cluster cluster) {
        CreatableTopicResult result = create(cluster.node(1), Requests.create(bad.topic()));

        assertThatError(result.errorCode()).isEqualTo(bad.error());
        assertThat(result.errorMessage()).containsPattern("(?i)" + bad.cause());
        assertNoSuchTopic(cluster, bad.topic().name());
    }

    @Test
    @TidelineOnly("Kafka accepts the topic")
    void minimumIsrAboveTheReplicaCountIsRefused(Cluster cluster) {
        CreatableTopic topic = withConfig(topic(Names.fresh("unreachable"), 1, 2), "min.insync.replicas", "3");

        CreatableTopicResult result = create(cluster.node(1), Requests.create(topic));

        assertThatError(result.errorCode()).isEqualTo(Errors.INVALID_CONFIG);
        assertThat(result.errorMessage()).contains("min.insync.replicas");
        assertNoSuchTopic(cluster, topic.name());
    }

    @Test
    void badTopicDoesNotSpoilTheRestOfTheRequest(Cluster cluster) {
        String good = Names.fresh("good");

        CreateTopicsResponseData response = cluster.node(1)
                .call(Requests.create(topic("b a d", 1, 1), topic(good, 1, 1)), 7, CreateTopicsResponseData.class);

        assertThatError(response.topics().find("b a d").errorCode()).isEqualTo(Errors.INVALID_TOPIC_EXCEPTION);
        assertThatError(response.topics().find(good).errorCode()).isEqualTo(Errors.NONE);
    }

    @Test
    void takenNameIsRefusedAndTheTopicStaysAsItWas(Cluster cluster) {
        RawPartition existing = RawPartition.create(cluster);
        existing.append(batch("kept"));

        CreatableTopicResult result = create(cluster.node(1), Requests.create(topic(existing.topic(), 5, 1)));

        assertThatError(result.errorCode()).isEqualTo(Errors.TOPIC_ALREADY_EXISTS);
        assertThat(result.errorMessage()).contains(existing.topic());
        assertThat(cluster.topics().partitions(existing.topic())).hasSize(1);
        assertThat(values(existing.fetch(0))).containsExactly("kept");
    }

    @Test
    void longestLegalNameWorks(Cluster cluster) {
        RawPartition partition =
                RawPartition.create(cluster, topic("Az0._-".repeat(42).substring(0, 249), 1, 3));

        partition.append(batch("a"));

        assertThat(values(partition.fetch(0))).containsExactly("a");
    }

    @Test
    void minusOneTakesTheDefaults(Cluster cluster) {
        CreatableTopicResult result = create(
                cluster.node(1), Requests.create(topic(Names.fresh("defaults"), Requests.DEFAULT, Requests.DEFAULT)));

        assertThat(result.numPartitions()).isEqualTo(Clusters.DEFAULT_PARTITIONS);
        assertThat(result.replicationFactor()).isEqualTo((short) Clusters.DEFAULT_REPLICAS);
    }

    @Test
    void validateOnlyJudgesWithoutCreating(Cluster cluster) {
        String name = Names.fresh("rehearsal");

        CreatableTopicResult sound =
                create(cluster.node(1), Requests.create(topic(name, 2, 3)).setValidateOnly(true));
        CreatableTopicResult unsound =
                create(cluster.node(1), Requests.create(topic(name, 2, 5)).setValidateOnly(true));

        assertThatError(sound.errorCode()).isEqualTo(Errors.NONE);
        assertThat(sound.numPartitions()).isEqualTo(2);
        assertThatError(unsound.errorCode()).isEqualTo(Errors.INVALID_REPLICATION_FACTOR);
        assertNoSuchTopic(cluster, name);
    }

    @Test
    void replicasAndLeadersAreSpreadEvenly(Cluster cluster) {
        String name = Names.fresh("spread");

        cluster.topics().create(topic(name, 12, 3));

        List<MetadataResponsePartition> partitions = cluster.topics().partitions(name);
        assertThat(partitions)
                .allSatisfy(partition -> assertThat(partition.replicaNodes()).containsExactlyInAnyOrder(1, 2, 3));
        assertThat(partitions.stream().collect(groupingBy(MetadataResponsePartition::leaderId, counting())))
                .isEqualTo(Map.of(1, 4L, 2, 4L, 3, 4L));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void everyNodeTakesAdminCalls(int nodeId, Cluster cluster) {
        String name = Names.fresh("forwarded");
        ClusterNode node = cluster.node(nodeId);

        assertThatError(create(node, Requests.create(topic(name, 1, 3))).errorCode())
                .isEqualTo(Errors.NONE);
        assertThatError(delete(node, Requests.delete(name, 6)).errorCode()).isEqualTo(Errors.NONE);

        assertNoSuchTopic(cluster, name);
    }

    @Test
    @TidelineOnly("Kafka answers once the controller has committed, before brokers know")
    void topicCanBeUsedAsSoonAsItsCreationReturns(Cluster cluster) {
        for (ClusterNode leader : cluster.nodes()) {
            CreatableTopicResult result =
                    create(cluster.node(1), Requests.create(topicOn(Names.fresh("prompt"), leader.id())));

            assertThat(new RawPartition(result.name(), result.topicId(), 0, leader).append(batch("at once")))
                    .isZero();
        }
    }

    @Test
    void topicCanBeDeletedByItsId(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);

        DeletableTopicResult result = delete(cluster.node(1), deleteById(partition.topicId()));

        assertThatError(result.errorCode()).isEqualTo(Errors.NONE);
        assertThat(result.name()).isEqualTo(partition.topic());
        assertNoSuchTopic(cluster, partition.topic());
    }

    @Test
    void deletingWhatDoesNotExistIsAnError(Cluster cluster) {
        assertThatError(delete(cluster.node(1), Requests.delete("never-made", 6))
                        .errorCode())
                .isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
        assertThatError(delete(cluster.node(1), deleteById(new Uuid(7, 7))).errorCode())
                .isEqualTo(Errors.UNKNOWN_TOPIC_ID);
    }

    private static BadTopic badConfig(CreatableTopic topic, String key, String value) {
        return new BadTopic(key + "=" + value, withConfig(topic, key, value), Errors.INVALID_CONFIG, key);
    }

    /** Metadata changes apply in order, so once a later topic shows, any earlier change would have. */
    private static void assertNoSuchTopic(Cluster cluster, String name) {
        cluster.topics().create(topic(Names.fresh("later"), 1, 1));
        assertThat(cluster.node(1)
                        .call(new MetadataRequestData().setTopics(null), 12, MetadataResponseData.class)
                        .topics())
                .map(MetadataResponseTopic::name)
                .doesNotContain(name);
    }

    private static CreatableTopicResult create(ClusterNode node, CreateTopicsRequestData request) {
        return node.call(request, 7, CreateTopicsResponseData.class)
                .topics()
                .iterator()
                .next();
    }

    private static DeleteTopicsRequestData deleteById(Uuid id) {
        return new DeleteTopicsRequestData()
                .setTimeoutMs(30_000)
                .setTopics(List.of(new DeleteTopicState().setTopicId(id)));
    }

    private static DeletableTopicResult delete(ClusterNode node, DeleteTopicsRequestData request) {
        return node.call(request, 6, DeleteTopicsResponseData.class)
                .responses()
                .iterator()
                .next();
    }
}
