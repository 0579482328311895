package io.tideline.metadata.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.topic.TopicSpec;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlacementTest {
    @ParameterizedTest
    @CsvSource({"3,12,3", "3,7,2", "4,24,2", "5,13,3", "6,60,3", "7,100,5", "9,4,3", "10,90,1"})
    void oneTopicIsSpreadEvenly(int nodes, int partitions, int replicas) {
        Cluster cluster = Cluster.of(nodes);

        cluster.create("orders", partitions, replicas);

        assertEven(cluster.image(), replicas);
    }

    @ParameterizedTest
    @CsvSource({"3,30,3", "3,31,2", "4,48,2", "5,64,3", "6,90,3", "5,23,1"})
    void manyTopicsOfOnePartitionAreSpreadEvenly(int nodes, int topics, int replicas) {
        Cluster cluster = Cluster.of(nodes);

        IntStream.range(0, topics).forEach(i -> cluster.create("topic" + i, 1, replicas));

        assertEven(cluster.image(), replicas);
    }

    @Test
    void nodeThatHasJustJoinedGetsItsShareOfANewTopicAndNoMore() {
        Cluster cluster = Cluster.of(3);
        cluster.create("old", 300, 2);
        cluster.start(4);

        cluster.create("orders", 12, 2);

        assertThat(cluster.image().load(4).leading()).isEqualTo(3);
        assertThat(cluster.image().load(4).replicas()).hasSize(6);
    }

    @Test
    void topicMadeWhileANodeIsDownStillHasThreeReplicasAndEvenLeaders() {
        Cluster cluster = Cluster.of(3);
        cluster.fence(2);

        Topic orders = cluster.create("orders", 12, TopicSpec.DEFAULT);

        assertThat(orders.partitions()).allSatisfy(partition -> {
            assertThat(partition.replicas()).containsExactlyInAnyOrder(1, 2, 3);
            assertThat(partition.isr()).containsExactlyInAnyOrder(1, 3);
        });
        assertThat(Stream.of(1, 2, 3).map(node -> cluster.image().load(node).leading()))
                .containsExactly(6, 0, 6);
        assertThat(cluster.image().load(2).preferred()).isEqualTo(4);
    }

    @Test
    void nodeThatIsDownGetsNothingWhileThereAreEnoughOthers() {
        Cluster cluster = Cluster.of(3);
        cluster.fence(2);

        cluster.create("orders", 6, 2);

        assertThat(cluster.image().load(2).replicas()).isEmpty();
    }

    @Test
    void firstTopicWaitsForAVoterThatRegistersAMomentLater() {
        Cluster cluster = new Cluster(Set.of(1, 2, 3), 1 << 20);
        cluster.start(1);
        cluster.start(2);
        var reply = cluster.controller.createTopics(cluster.creation(TopicSpec.of("orders", 3, TopicSpec.DEFAULT)));
        cluster.log.commitAll();

        cluster.start(3);

        assertThat(reply).isCompleted();
        assertThat(cluster.topic("orders").partitions())
                .extracting(PartitionMetadata::leader)
                .containsExactlyInAnyOrder(1, 2, 3);
    }

    @Test
    void voterThatNeverRegistersEndsUpCountedAsDown() {
        Cluster cluster = new Cluster(Set.of(1, 2, 3), 1 << 20);
        cluster.start(1);
        cluster.start(2);
        cluster.controller.createTopics(cluster.creation(TopicSpec.of("orders", 1, TopicSpec.DEFAULT)));

        cluster.controller.stopWaitingForVoters();
        cluster.log.commitAll();

        assertThat(cluster.topic("orders").partitions().get(0).replicas()).containsExactlyInAnyOrder(1, 2, 3);
    }

    @Test
    void noShapeOfTopicLeavesOneNodeTwoReplicasAheadOfAnother() {
        for (int nodes = 2; nodes <= 7; nodes++) {
            for (int partitions = 1; partitions <= 15; partitions++) {
                for (int replicas = 1; replicas <= nodes; replicas++) {
                    Cluster cluster = Cluster.of(nodes);
                    cluster.create("orders", partitions, replicas);

                    IntSummaryStatistics held = IntStream.rangeClosed(1, nodes)
                            .map(node -> cluster.image().load(node).replicas().size())
                            .summaryStatistics();
                    assertThat(held.getMax() - held.getMin())
                            .as("%d x %d on %d nodes", partitions, replicas, nodes)
                            .isLessThan(2);
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"3,1,3", "3,2,2", "4,3,2", "5,1,3", "6,7,3", "7,4,5", "5,2,1"})
    void topicThatGrowsInStepsKeepsItsLeadersAndReplicasEven(int nodes, int step, int replicas) {
        Cluster cluster = Cluster.of(nodes);
        cluster.create("orders", 1, replicas);

        for (int total = 1 + step; total < 40; total += step) {
            cluster.grow("orders", total);

            assertEvenTotals(cluster.image());
        }
    }

    @Test
    void newPartitionsEvenOutTheirOwnTopicBeforeTheCluster() {
        Cluster cluster = Cluster.of(3);
        cluster.createOn("orders", 1);
        IntStream.range(0, 10).forEach(i -> cluster.createOn("other" + i, 2 + i % 2));

        assertThat(cluster.grow("orders", 3).partitions())
                .extracting(PartitionMetadata::leader)
                .containsExactlyInAnyOrder(1, 2, 3);
    }

    private static void assertEvenTotals(ClusterImage image) {
        List<Integer> nodes = image.nodes().stream().map(NodeInfo::id).toList();
        assertThat(spread(nodes, node -> image.load(node).leading()))
                .as("leaders")
                .isLessThanOrEqualTo(1);
        assertThat(spread(nodes, node -> image.load(node).replicas().size()))
                .as("replicas")
                .isLessThanOrEqualTo(2);
    }

    private static void assertEven(ClusterImage image, int replicas) {
        assertEvenTotals(image);
        List<Integer> nodes = image.nodes().stream().map(NodeInfo::id).toList();
        for (int first : replicas > 1 ? nodes : List.<Integer>of()) {
            List<Integer> others = nodes.stream().filter(node -> node != first).toList();
            assertThat(spread(others, image.load(first)::secondedBy))
                    .as("seconds of node %s", first)
                    .isLessThanOrEqualTo(2);
        }
    }

    private static int spread(List<Integer> nodes, ToIntFunction<Integer> count) {
        IntSummaryStatistics counts = nodes.stream().mapToInt(count).summaryStatistics();
        return counts.getMax() - counts.getMin();
    }
}
