package io.tideline.metadata.controller;

import static io.tideline.metadata.controller.Cluster.refusalOf;
import static io.tideline.metadata.topic.NewPartitions.upTo;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.topic.NewPartitions;
import io.tideline.metadata.topic.TopicConfig;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.metadata.topic.TopicSpec;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicGrowthTest {
    private final Cluster cluster = Cluster.of(3);

    @Test
    void newPartitionsFollowTheOldOnesWhichStayAsTheyWere() {
        Topic before = cluster.create("orders", 2, 2);

        Topic after = cluster.grow("orders", 5);

        assertThat(after.id()).isEqualTo(before.id());
        assertThat(after.partitions())
                .hasSize(5)
                .startsWith(before.partitions().toArray(PartitionMetadata[]::new))
                .allSatisfy(partition -> assertThat(partition.isr()).hasSize(2));
        assertThat(cluster.image().partitionCount()).isEqualTo(5);
    }

    @Test
    void assignmentIsFollowedAndANodeThatIsDownNeitherLeadsNorIsInSync() {
        cluster.create("orders", 1, 2);
        cluster.fence(3);

        cluster.grow(cluster.growth(new NewPartitions("orders", 3, List.of(List.of(2, 1), List.of(3, 1)))));

        assertThat(cluster.topic("orders").partitions().subList(1, 3))
                .extracting(PartitionMetadata::replicas, PartitionMetadata::isr, PartitionMetadata::leader)
                .containsExactly(tuple(List.of(2, 1), List.of(2, 1), 2), tuple(List.of(3, 1), List.of(1), 1));
    }

    @Test
    void growthSentAgainToANewControllerReportsItsOwnSuccess() {
        cluster.create(new TopicSpec("orders", 1, 3, Map.of(), Map.of("retention.ms", "1")));
        PartitionCreationRequest request = cluster.growth(upTo("orders", 4));
        List<TopicOutcome> first = cluster.grow(request);
        cluster.replaceController();
        Topic grownAgain = cluster.grow("orders", 6);

        assertThat(cluster.grow(request))
                .isEqualTo(first)
                .containsExactly(new TopicOutcome.Done("orders", grownAgain.id(), 4, 3, TopicConfig.DEFAULTS));
        assertThat(cluster.topic("orders")).isEqualTo(grownAgain);
    }

    @Test
    void growthSentAgainSparesANamesake() {
        cluster.create("orders", 1, 3);
        PartitionCreationRequest request = cluster.growth(upTo("orders", 4));
        cluster.grow(request);
        cluster.delete("orders");
        Topic namesake = cluster.create("orders", 1, 3);

        cluster.grow(request);

        assertThat(cluster.image().topics()).containsExactly(namesake);
    }

    @Test
    void validationReportsTheNewTotalAndChangesNothing() {
        Topic orders = cluster.create("orders", 1, 3);

        List<TopicOutcome> outcomes =
                cluster.grow(new PartitionCreationRequest(cluster.newId(), List.of(upTo("orders", 4)), true));

        assertThat(outcomes).containsExactly(new TopicOutcome.Done("orders", orders.id(), 4, 3, TopicConfig.DEFAULTS));
        assertThat(cluster.topic("orders")).isEqualTo(orders);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    missing            | 3           | UNKNOWN_TOPIC_OR_PARTITION | does not exist
                    web_log            | 3           | UNKNOWN_TOPIC_OR_PARTITION | does not exist
                    web.log            | 2           | INVALID_PARTITIONS         | already has 2
                    web.log            | -2147483648 | INVALID_PARTITIONS         | already has 2
                    web.log            | 10001       | INVALID_PARTITIONS         | at most 10000
                    web.log            | 2147483647  | INVALID_PARTITIONS         | at most 10000
                    __consumer_offsets | 3           | INVALID_TOPIC_EXCEPTION    | placed in it by hash
                    """)
    void badGrowthIsRefusedWithItsCause(String name, int total, ErrorCode error, String cause) {
        cluster.create("web.log", 2, 1);
        cluster.createOffsetsTopic();

        assertRefused(upTo(name, total), error, cause);
    }

    @Test
    void badAssignmentIsRefusedWithItsCause() {
        cluster.create("orders", 2, 1);
        cluster.fence(3);
        Map.<String, List<List<Integer>>>of(
                        "adds 2 and assigns 0", List.of(),
                        "adds 2 and assigns 3", List.of(List.of(1), List.of(1), List.of(1)),
                        "partition 2 has 0 replicas", List.of(List.of(), List.of(1)),
                        "partition 2 has 2 replicas and partition 0 has 1", List.of(List.of(1, 2), List.of(1, 2)),
                        "partition 3 names node 9", List.of(List.of(1), List.of(9)),
                        "partition 3 has only nodes that are down", List.of(List.of(1), List.of(3)))
                .forEach((cause, assignments) -> assertRefused(
                        new NewPartitions("orders", 4, assignments), ErrorCode.INVALID_REPLICA_ASSIGNMENT, cause));
    }

    @Test
    void nothingIsPlacedWhileNoNodeIsLive() {
        cluster.create("orders", 1, 3);
        List.of(1, 2, 3).forEach(cluster::fence);

        assertRefused(upTo("orders", 2), ErrorCode.INVALID_REPLICATION_FACTOR, "no node is live");
    }

    @Test
    void eachTopicOfARequestStandsOrFallsAloneAndOnlyNewPartitionsCountAgainstItsLimit() {
        cluster.create("twice", 1, 1);
        cluster.create("big", 4000, 1);
        cluster.create("bigger", 1, 1);
        cluster.create("fitting", 1, 1);

        List<TopicOutcome> outcomes = cluster.grow(cluster.growth(
                upTo("twice", 2), upTo("big", 10_000), upTo("twice", 3), upTo("bigger", 4002), upTo("fitting", 4001)));

        assertThat(refusalOf(outcomes.get(0)).error()).isEqualTo(ErrorCode.INVALID_REQUEST);
        assertThat(outcomes.get(2)).isEqualTo(outcomes.get(0));
        assertThat(refusalOf(outcomes.get(3)).message()).contains("one request may create 10000");
        assertThat(cluster.image().partitionCount()).isEqualTo(1 + 10_000 + 1 + 4001);
    }

    private void assertRefused(NewPartitions asked, ErrorCode error, String cause) {
        long version = cluster.image().version();

        Refusal refusal = refusalOf(cluster.grow(cluster.growth(asked)).get(0));

        assertThat(refusal.error()).isEqualTo(error);
        assertThat(refusal.message()).contains(cause);
        assertThat(cluster.image().version()).isEqualTo(version);
    }
}
