package io.tideline.integration.conformance;

import static io.tideline.harness.wire.Requests.topic;
import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.Batches.values;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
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
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsAssignment;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsTopic;
import org.apache.kafka.common.message.CreatePartitionsResponseData;
import org.apache.kafka.common.message.CreatePartitionsResponseData.CreatePartitionsTopicResult;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CreatePartitionsIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(Clusters.THREE_NODES);

    /** For a topic of two partitions with two replicas each. The cause is a pattern that the message must contain. */
    private record BadGrowth(String flaw, CreatePartitionsTopic growth, Errors error, String cause) {
        @Override
        public String toString() {
            return flaw;
        }
    }

    static List<BadGrowth> badGrowths() {
        return List.of(
                new BadGrowth("the present count", upTo("", 2), Errors.INVALID_PARTITIONS, "already has 2"),
                new BadGrowth("a lower count", upTo("", 1), Errors.INVALID_PARTITIONS, "has 2"),
                new BadGrowth("a negative count", upTo("", -1), Errors.INVALID_PARTITIONS, "-1"),
                badAssignment("an empty list of assignments", List.of(), "1.*0"),
                badAssignment("too many assignments", List.of(List.of(1, 2), List.of(2, 3)), "1.*2"),
                badAssignment("another replica count", List.of(List.of(1, 2, 3)), "3 replica"),
                badAssignment("an unknown node", List.of(List.of(1, 77)), "77"),
                badAssignment("a node named twice", List.of(List.of(2, 2)), "(node|broker) 2"));
    }

    @ParameterizedTest
    @MethodSource("badGrowths")
    void badGrowthIsRefusedWithItsCauseAndNothingChanges(BadGrowth bad, Cluster cluster) {
        String name = create(cluster, 2, 2);

        CreatePartitionsTopicResult result =
                grow(cluster.node(1), request(bad.growth().duplicate().setName(name)));

        assertThatError(result.errorCode()).isEqualTo(bad.error());
        assertThat(result.errorMessage()).containsPattern(bad.cause());
        assertThat(partitions(cluster, name)).hasSize(2);
    }

    @Test
    void newPartitionStartsEmptyAndTheOldOneKeepsItsRecords(Cluster cluster) {
        RawPartition old = RawPartition.create(cluster);
        old.append(batch("kept"));

        assertThatError(grow(cluster.node(1), request(upTo(old.topic(), 2))).errorCode())
                .isEqualTo(Errors.NONE);

        assertThat(partitions(cluster, old.topic()).get(1).replicaNodes()).containsExactlyInAnyOrder(1, 2, 3);
        RawPartition added =
                new RawPartition(old.topic(), old.topicId(), 1, cluster.topics().leader(old.topic(), 1));
        assertThat(added.append(batch("new"))).isZero();
        assertThat(values(added.fetch(0))).containsExactly("new");
        assertThat(values(old.fetch(0))).containsExactly("kept");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void everyVersionGrowsATopicThroughEveryNode(int version, Cluster cluster) {
        String name = create(cluster, 1, 1);

        for (ClusterNode node : cluster.nodes()) {
            CreatePartitionsResponseData response =
                    node.call(request(upTo(name, 1 + node.id())), version, CreatePartitionsResponseData.class);

            assertThatError(response.results().get(0).errorCode()).isEqualTo(Errors.NONE);
        }
        assertThat(partitions(cluster, name)).hasSize(4);
    }

    @Test
    void assignmentIsFollowed(Cluster cluster) {
        String name = create(cluster, 1, 2);

        grow(cluster.node(1), request(assigned(name, 3, List.of(List.of(3, 1), List.of(2, 3)))));

        assertThat(partitions(cluster, name))
                .hasSize(3)
                .map(MetadataResponsePartition::replicaNodes)
                .endsWith(List.of(3, 1), List.of(2, 3));
    }

    @Test
    void unknownOrRepeatedTopicDoesNotSpoilTheRestOfTheRequest(Cluster cluster) {
        String good = create(cluster, 1, 1);
        String twice = create(cluster, 1, 1);
        CreatePartitionsRequestData request =
                request(upTo(twice, 2), upTo("never-made", 2), upTo(good, 2), upTo(twice, 3));

        assertThat(cluster.node(1)
                        .call(request, 3, CreatePartitionsResponseData.class)
                        .results())
                .map(result -> Map.entry(result.name(), Errors.forCode(result.errorCode())))
                .containsExactlyInAnyOrder(
                        Map.entry(twice, Errors.INVALID_REQUEST),
                        Map.entry("never-made", Errors.UNKNOWN_TOPIC_OR_PARTITION),
                        Map.entry(good, Errors.NONE));
        assertThat(partitions(cluster, good)).hasSize(2);
        assertThat(partitions(cluster, twice)).hasSize(1);
    }

    @Test
    void validateOnlyJudgesWithoutAdding(Cluster cluster) {
        String name = create(cluster, 2, 1);

        CreatePartitionsTopicResult sound =
                grow(cluster.node(1), request(upTo(name, 3)).setValidateOnly(true));
        CreatePartitionsTopicResult unsound =
                grow(cluster.node(1), request(upTo(name, 1)).setValidateOnly(true));

        assertThatError(sound.errorCode()).isEqualTo(Errors.NONE);
        assertThatError(unsound.errorCode()).isEqualTo(Errors.INVALID_PARTITIONS);
        assertThat(partitions(cluster, name)).hasSize(2);
    }

    @Test
    @TidelineOnly("Kafka starts each placement at a random broker")
    void topicThatGrowsByOneAtATimeIsLedByEveryNode(Cluster cluster) {
        String name = create(cluster, 1, 2);

        grow(cluster.node(1), request(upTo(name, 2)));
        grow(cluster.node(1), request(upTo(name, 3)));

        assertThat(partitions(cluster, name))
                .map(MetadataResponsePartition::leaderId)
                .containsExactlyInAnyOrder(1, 2, 3);
    }

    @Test
    @TidelineOnly("Kafka answers once the controller has committed, before brokers know")
    void partitionCanBeUsedAsSoonAsTheCallReturns(Cluster cluster) {
        RawPartition first = RawPartition.create(cluster, topic(Names.fresh("prompt"), 1, 1));

        for (ClusterNode leader : cluster.nodes()) {
            int index = leader.id();
            grow(cluster.node(1), request(assigned(first.topic(), index + 1, List.of(List.of(leader.id())))));

            assertThat(new RawPartition(first.topic(), first.topicId(), index, leader).append(batch("at once")))
                    .isZero();
        }
    }

    @Test
    @TidelineOnly("Kafka adds them")
    void internalTopicGetsNoMorePartitions(Cluster cluster) {
        String name = "__consumer_offsets";
        cluster.node(1).call(Requests.metadata(name).setAllowAutoTopicCreation(true), 12, MetadataResponseData.class);
        cluster.topics().awaitFullIsr(name);

        CreatePartitionsTopicResult result = grow(cluster.node(2), request(upTo(name, 51)));

        assertThatError(result.errorCode()).isEqualTo(Errors.INVALID_TOPIC_EXCEPTION);
        assertThat(result.errorMessage()).contains(name, "internal");
        assertThat(partitions(cluster, name)).hasSize(50);
    }

    private static BadGrowth badAssignment(String flaw, List<List<Integer>> assignments, String cause) {
        return new BadGrowth(flaw, assigned("", 3, assignments), Errors.INVALID_REPLICA_ASSIGNMENT, cause);
    }

    private static String create(Cluster cluster, int partitions, int replicas) {
        String name = Names.fresh("growing");
        cluster.topics().create(topic(name, partitions, replicas));
        return name;
    }

    /** Metadata changes apply in order, so once a later topic shows, any earlier change would have. */
    private static List<MetadataResponsePartition> partitions(Cluster cluster, String name) {
        create(cluster, 1, 1);
        return cluster.topics().partitions(name);
    }

    private static CreatePartitionsTopic upTo(String name, int total) {
        return new CreatePartitionsTopic().setName(name).setCount(total).setAssignments(null);
    }

    private static CreatePartitionsTopic assigned(String name, int total, List<List<Integer>> assignments) {
        return upTo(name, total)
                .setAssignments(assignments.stream()
                        .map(nodes -> new CreatePartitionsAssignment().setBrokerIds(nodes))
                        .toList());
    }

    private static CreatePartitionsRequestData request(CreatePartitionsTopic... topics) {
        CreatePartitionsRequestData request = new CreatePartitionsRequestData().setTimeoutMs(30_000);
        request.topics().addAll(List.of(topics));
        return request;
    }

    private static CreatePartitionsTopicResult grow(ClusterNode node, CreatePartitionsRequestData request) {
        return node.call(request, 3, CreatePartitionsResponseData.class)
                .results()
                .get(0);
    }
}
