package io.tideline.metadata.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.NodeLoad;
import io.tideline.metadata.image.NodeState;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.records.MetadataEntry;
import io.tideline.metadata.topic.LiveKey;
import io.tideline.metadata.topic.TopicSpec;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BalanceTest {
    private static final long LONG_ENOUGH = 15_000;

    private final Cluster cluster = Cluster.of(3);

    @ParameterizedTest
    @CsvSource({"3, 1, 60", "3, 2, 60", "3, 2, 7", "4, 3, 250", "3, 1, 1"})
    void newNodesGetTheirShareWithTheFewestMovesAndThenNothingMoves(int before, int added, int partitions) {
        Cluster grown = Cluster.of(before);
        grown.create("orders", partitions, 3);
        grown.create("audit", partitions / 2 + 1, 2);
        Map<PartitionId, List<Integer>> was = layout(grown);

        IntStream.rangeClosed(before + 1, before + added).forEach(grown::start);
        grown.work(LONG_ENOUGH);

        assertEven(grown.each(load -> load.replicas().size()));
        assertEven(grown.each(NodeLoad::preferred));
        assertThat(grown.each(NodeLoad::leading)).isEqualTo(grown.each(NodeLoad::preferred));
        layout(grown)
                .forEach((id, replicas) -> assertThat(replicas)
                        .allMatch(node -> node > before || was.get(id).contains(node)));
        assertThat(copiesMade(grown))
                .isEqualTo(grown.each(load -> load.replicas().size()).stream()
                        .skip(before)
                        .mapToInt(count -> count)
                        .sum());
        int entries = grown.log.committed().size();
        grown.work(60_000);
        assertThat(grown.log.committed()).hasSize(entries);
    }

    @Test
    void anOutageMovesNoReplica() {
        Cluster five = Cluster.of(5);
        five.create("orders", 20, 3);
        Map<PartitionId, List<Integer>> was = layout(five);

        five.fence(4);
        five.work(600_000);
        five.start(4);
        five.work(LONG_ENOUGH);

        assertThat(layout(five)).isEqualTo(was);
    }

    @Test
    void whatAnOperatorHasPlacedStays() {
        PartitionId created = cluster.createOn("placed", 1, 2, 3);
        PartitionId moved = new PartitionId(cluster.create("orders", 3, 3).id(), 0);
        cluster.reassign(moved, 1, 3, 2);

        IntStream.rangeClosed(4, 9).forEach(cluster::start);
        cluster.work(LONG_ENOUGH);

        assertThat(cluster.partition(created).replicas()).containsExactly(1, 2, 3);
        assertThat(cluster.partition(moved).replicas()).containsExactly(1, 3, 2);
        assertThat(cluster.each(load -> load.replicas().size())).containsExactly(2, 2, 2, 1, 1, 1, 1, 1, 1);
        assertThat(cluster.image().nodes()).noneMatch(node -> node.state().awaitsShare());
    }

    @Test
    void aPauseHoldsBalancingUntilItEnds() {
        cluster.create("orders", 12, 3);
        cluster.setOnEveryNode(LiveKey.REPLICA_REBALANCE, "false");
        cluster.start(4);
        cluster.work(LONG_ENOUGH);
        assertThat(cluster.image().load(4).replicas()).isEmpty();

        cluster.setOnEveryNode(LiveKey.REPLICA_REBALANCE, "true");
        cluster.work(LONG_ENOUGH);
        assertThat(cluster.image().load(4).replicas()).hasSize(9);
    }

    @Test
    void partitionsStaySpreadOverRacks() {
        Cluster racked = new Cluster(Set.of(1), 1 << 20);
        IntStream.rangeClosed(1, 7).forEach(node -> racked.racks.put(node, "rack " + node % 3));
        IntStream.rangeClosed(1, 5).forEach(racked::start);
        racked.create("orders", 30, 3);
        Runnable check = () -> layout(racked)
                .values()
                .forEach(replicas -> assertThat(replicas).map(racked.racks::get).doesNotHaveDuplicates());
        check.run();

        racked.start(6);
        racked.start(7);
        racked.work(LONG_ENOUGH);
        check.run();
        assertThat(racked.image().load(6).replicas()).isNotEmpty();

        racked.setDuty(4, NodeState.Duty.DECOMMISSIONING);
        racked.work(LONG_ENOUGH);
        check.run();
        assertThat(racked.image().load(4).replicas()).isEmpty();
    }

    @Test
    void oneNodeGrowsToThreeWithTheTopicsThatLeftTheirReplicaCountOpen() {
        Cluster grown = Cluster.of(1);
        grown.createOffsetsTopic();
        grown.create(TopicSpec.of("open", 3, -1));
        grown.create("single", 3, 1);

        grown.start(2);
        grown.start(3);
        grown.work(LONG_ENOUGH);

        assertThat(grown.image().topics())
                .allSatisfy(topic -> assertThat(topic.partitions())
                        .allMatch(partition ->
                                partition.isr().size() == (topic.name().equals("single") ? 1 : 3)));
        assertEven(grown.each(load -> load.replicas().size()));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDecommissionedNodeIsDrainedAndRemovedWhetherUpOrDown(boolean up) {
        Cluster five = Cluster.of(5);
        five.create("orders", 120, 3);
        five.createOn("placed", 5, 1, 2);
        int held = five.image().load(5).replicas().size();
        if (!up) {
            five.fence(5);
        }

        assertThat(five.setDuty(5, NodeState.Duty.DECOMMISSIONING)).isEqualTo(ErrorCode.NONE);
        five.work(LONG_ENOUGH);

        assertThat(five.image().nodes()).map(NodeInfo::id).containsExactly(1, 2, 3, 4);
        assertThat(copiesMade(five)).isEqualTo(held);
        assertEven(five.each(load -> load.replicas().size()));
        assertThat(five.register(five.newProcess(5)).verdict()).isEqualTo(RegistrationResult.Verdict.RETIRED);
        assertThat(five.register(five.newProcess(5, Cluster.ID, FolderHistory.NEW, false)))
                .isEqualTo(RegistrationResult.ADMITTED);
    }

    @Test
    void movesThatWaitForADeadLeaderHoldUpNoOthers() {
        Cluster five = Cluster.of(5);
        five.create("singles", 300, 1);
        five.pass(PeriodicTasks.SETTLING_MILLIS + 500);
        five.setDuty(5, NodeState.Duty.DECOMMISSIONING);
        five.pass(Controller.TICK_MILLIS);
        five.fence(5);

        five.setDuty(4, NodeState.Duty.DECOMMISSIONING);
        five.work(LONG_ENOUGH);

        assertThat(five.image().load(4).leading()).isZero();
    }

    @Test
    void aDecommissioningThatWouldLeaveTooFewReplicasIsRefused() {
        cluster.start(4);
        cluster.create("orders", 1, 3);
        cluster.setDuty(4, NodeState.Duty.DECOMMISSIONING);
        ClusterImage before = cluster.image();

        assertThat(cluster.setDuty(3, NodeState.Duty.DECOMMISSIONING)).isEqualTo(ErrorCode.INVALID_REPLICATION_FACTOR);
        assertThat(cluster.image().nodes()).isEqualTo(before.nodes());
    }

    private static void assertEven(List<Integer> figures) {
        assertThat(Collections.max(figures) - Collections.min(figures))
                .as("%s", figures)
                .isLessThanOrEqualTo(1);
    }

    private static Map<PartitionId, List<Integer>> layout(Cluster of) {
        return of.partitions().stream()
                .collect(Collectors.toMap(id -> id, id -> of.partition(id).replicas()));
    }

    /** Every replica that was ever added to a partition, found by replaying the log. */
    private static int copiesMade(Cluster of) {
        ClusterImage image = ClusterImage.empty(Cluster.ID);
        int copies = 0;
        for (MetadataEntry entry : of.log.committed()) {
            ImageChange change = image.apply(entry).orElseThrow();
            for (PartitionId id : change.partitions()) {
                List<Integer> now = change.image().partition(id).orElseThrow().replicas();
                List<Integer> was =
                        image.partition(id).map(PartitionMetadata::replicas).orElse(now);
                copies += (int) now.stream().filter(node -> !was.contains(node)).count();
            }
            image = change.image();
        }
        return copies;
    }
}
