package io.tideline.metadata.controller;

import static io.tideline.metadata.controller.Cluster.refusalOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.metadata.image.Capacity;
import io.tideline.metadata.image.NodeState;
import io.tideline.metadata.image.Release;
import io.tideline.metadata.topic.NewPartitions;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.metadata.topic.TopicSpec;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.Refusal;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** No decision gives a node more than it has said that its heap can hold. */
class CapacityTest {
    private final Cluster cluster = new Cluster(Set.of(1), 1 << 20);

    @Test
    void topicThatANodeCannotHoldIsRefusedWhole() {
        start(100, 100, 30);
        cluster.create("orders", 20, 3);

        assertThat(refusalOf(cluster.create(TopicSpec.of("clicks", 11, 3))))
                .isEqualTo(new Refusal(
                        ErrorCode.INVALID_PARTITIONS,
                        "Cannot create topic 'clicks' with 11 partitions: node 3 has 20 replicas and would get 11 more, but its heap can hold 30. "
                                + "Use fewer partitions, delete a topic, give it a larger heap, or add nodes."));
        assertThat(refusalOf(cluster.grow(cluster.growth(NewPartitions.upTo("orders", 31)))
                                .get(0))
                        .message())
                .contains("its heap can hold 30");

        cluster.create("clicks", 10, 3);
        assertThat(replicas()).containsExactly(30, 30, 30);
    }

    @Test
    void topicsOfOneRequestCountTogether() {
        start(30);

        assertThat(cluster.create(
                        cluster.creation(TopicSpec.of("a", 20, 1), TopicSpec.of("b", 20, 1), TopicSpec.of("c", 10, 1))))
                .map(outcome -> outcome instanceof TopicOutcome.Done)
                .containsExactly(true, false, true);
    }

    @Test
    void smallNodeIsLeftOutWhereTheOthersWillDo() {
        start(100, 100, 100, 10);

        cluster.create("orders", 60, 3);

        assertThat(replicas()).containsExactly(60, 60, 60, 0);
    }

    @Test
    void everyNodeMustHoldTheMetadataEvenWhileItIsDown() {
        start(100, 100);
        cluster.capacities.put(3, new Capacity(100, 40));
        cluster.start(3);
        cluster.fence(3);
        cluster.replaceController();

        assertThat(refusalOf(cluster.create(TopicSpec.of("orders", 41, 1))).message())
                .contains("the heap of node 3 can hold the metadata of 40");
    }

    @Test
    void fullClusterStillGetsItsInternalTopics() {
        start(10);
        cluster.create("orders", 10, 1);

        assertThat(cluster.createOffsetsTopic()).isInstanceOf(TopicOutcome.Done.class);
    }

    @Test
    void noMoveGoesToAFullNode() {
        start(10, 1);
        PartitionId first = cluster.createOn("first", 1);
        PartitionId second = cluster.createOn("second", 1);

        assertThat(cluster.reassign(first, 2)).isEqualTo(ErrorCode.NONE);
        assertThat(cluster.reassign(second, 2)).isEqualTo(ErrorCode.INVALID_REPLICA_ASSIGNMENT);
    }

    @Test
    void newNodeGetsOnlyWhatItCanHoldOfItsShare() {
        start(100, 100, 100);
        cluster.create("orders", 60, 3);
        cluster.capacities.put(4, new Capacity(10, 1_000));
        cluster.start(4);

        cluster.work(120_000);

        assertThat(replicas()).last().isEqualTo(10);
        assertThat(cluster.image().node(4).orElseThrow().state().awaitsShare()).isFalse();
    }

    @Test
    void nodeIsNotDecommissionedIfTheOthersCannotTakeItsReplicas() {
        start(100, 100, 1, 100);
        cluster.createOn("first", 1, 2, 4);
        cluster.createOn("second", 1, 2, 4);
        assertThat(cluster.setDuty(4, NodeState.Duty.DECOMMISSIONING)).isEqualTo(ErrorCode.INVALID_REQUEST);

        cluster.delete("second");
        assertThat(cluster.setDuty(4, NodeState.Duty.DECOMMISSIONING)).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void nodeThatReturnsWithASmallerHeapIsLetIn() {
        start(100);
        cluster.create("orders", 50, 1);

        start(10);

        assertThat(cluster.image().load(1).leading()).isEqualTo(50);
    }

    @Test
    void capacitiesCountFromWhenAnUpgradeIsFinalized() {
        cluster.releases.put(1, Release.UNNAMED);
        cluster.start(1);
        cluster.releases.clear();
        start(10);

        cluster.pass(2 * Cluster.FINALIZE_DELAY.toMillis());

        assertThat(cluster.create(TopicSpec.of("orders", 11, 1))).isInstanceOf(TopicOutcome.Refused.class);
    }

    private void start(int... capacities) {
        for (int node = 1; node <= capacities.length; node++) {
            cluster.capacities.put(node, new Capacity(capacities[node - 1], 1_000));
            cluster.start(node);
        }
    }

    private List<Integer> replicas() {
        return cluster.each(load -> load.replicas().size());
    }
}
