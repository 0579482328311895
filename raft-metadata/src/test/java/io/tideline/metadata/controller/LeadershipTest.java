package io.tideline.metadata.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.metadata.image.NodeLoad;
import io.tideline.metadata.image.NodeState;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.records.FenceCause;
import io.tideline.metadata.topic.LiveKey;
import io.tideline.metadata.topic.TopicSpec;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.ElectLeadersRequest;
import io.tideline.protocol.message.ElectLeadersRequest.TopicPartitions;
import io.tideline.protocol.message.ElectLeadersResponse;
import io.tideline.protocol.replica.ReplicaFlags;
import io.tideline.protocol.replica.ReplicaReport;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Planned changes of leader, and unclean ones. */
class LeadershipTest {
    private final Cluster cluster = Cluster.of(3);

    @Test
    void leadershipReturnsOnceTheNodeHasSettledAndTheLeaderHasDrained() {
        PartitionId id = displaced();

        cluster.pass(PeriodicTasks.SETTLING_MILLIS - 500);
        assertThat(cluster.partition(id).isHandingOver()).isFalse();
        cluster.pass(1_000);
        assertThat(cluster.partition(id))
                .returns(2, PartitionMetadata::leader)
                .returns(1, PartitionMetadata::successor);

        cluster.report(2, id, ReplicaReport.Kind.DRAINED, 0, 0);
        assertThat(cluster.partition(id))
                .returns(1, PartitionMetadata::leader)
                .returns(2, PartitionMetadata::leaderEpoch)
                .returns(false, PartitionMetadata::isHandingOver);
    }

    @Test
    void leadershipsReturnInBatches() {
        cluster.create("many", 900, 3);
        cluster.fence(1);
        cluster.start(1);
        cluster.pass(PeriodicTasks.SETTLING_MILLIS + Controller.TICK_MILLIS);
        assertThat(cluster.partitions())
                .filteredOn(id -> cluster.partition(id).isHandingOver())
                .hasSize(PeriodicTasks.HANDOVERS_PER_TICK);

        cluster.work(1_000);
        assertThat(cluster.each(NodeLoad::leading)).containsExactly(300, 300, 300);
    }

    @Test
    void aNodeThatWasSickLeadsAgainOnlyWhenItIsSteady() {
        PartitionId id = cluster.createOn("orders", 1, 2, 3);
        cluster.controller.fence(1, cluster.epochOf(1), FenceCause.FENCE_CAUSE_STALLED);
        cluster.log.commitAll();
        cluster.start(1);
        cluster.work(60_000);
        assertThat(cluster.partition(id).leader()).isEqualTo(2);

        cluster.controller.markSteady(1, cluster.epochOf(1), false);
        cluster.work(1_000);
        assertThat(cluster.partition(id).leader()).isEqualTo(1);
    }

    @Test
    void aNodeThatCouldNotLeadWaitsLongerAfterEachRelapse() {
        PartitionId id = cluster.createOn("orders", 1, 2, 3);
        for (long rest = 10_000; rest <= 40_000; rest *= 2) {
            cluster.report(1, id, ReplicaReport.Kind.CANNOT_LEAD, 0, 0);
            cluster.propose(2, cluster.proposal(id, 1, 2, 3));
            cluster.work(rest - 500);
            assertThat(cluster.partition(id).leader()).isEqualTo(2);

            cluster.work(1_000);
            assertThat(cluster.partition(id).leader()).isEqualTo(1);
        }
    }

    @Test
    void anUncleanElectionWaitsToHearFromEveryReplicaThatIsUp() {
        PartitionId id = cluster.createOn("orders", 1, 2, 3);
        cluster.propose(1, cluster.proposal(id, 1, 2));
        cluster.fence(2);
        cluster.fence(1);
        cluster.register(cluster.newProcess(2, FolderHistory.Condition.UNCLEAN));
        cluster.report(3, id, ReplicaReport.Kind.CANDIDATE, 0, 5);

        CompletableFuture<ElectLeadersResponse> reply =
                cluster.controller.electLeaders(new ElectLeadersRequest((byte) 1, null, 0));
        cluster.pass(500);
        assertThat(reply).isNotDone();
        cluster.report(2, id, ReplicaReport.Kind.CANDIDATE, 0, 9);
        cluster.pass(250);

        assertThat(reply).isCompleted();
        assertThat(cluster.partition(id).leader()).isEqualTo(2);
    }

    @Test
    void withTheSwitchOffOnlyARequestReturnsIt() {
        PartitionId id = displaced();
        cluster.setOnEveryNode(LiveKey.LEADER_REBALANCE, "false");
        cluster.work(60_000);
        assertThat(cluster.partition(id).leader()).isEqualTo(2);

        assertThat(elect(0)).isEqualTo(ErrorCode.NONE);
        cluster.work(250);
        assertThat(cluster.partition(id).leader()).isEqualTo(1);
        assertThat(elect(0)).isEqualTo(ErrorCode.ELECTION_NOT_NEEDED);
    }

    @Test
    void aReportFromBeforeTheLeaderTookRecordsAgainIsIgnored() {
        PartitionId id = displaced();
        elect(0);
        ReplicaReport stale =
                new ReplicaReport(id, 1, cluster.partition(id).version(), ReplicaReport.Kind.DRAINED, 0, 0, 0);
        cluster.report(2, id, ReplicaReport.Kind.NOT_DRAINED, 0, 0);
        elect(0);

        cluster.controller.report(2, cluster.epochOf(2), List.of(stale));
        cluster.log.commitAll();

        assertThat(cluster.partition(id).leader()).isEqualTo(2);
    }

    @Test
    void aSuccessorThatDiesMeanwhileIsNotElected() {
        PartitionId id = displaced();
        elect(0);
        cluster.fence(1);

        cluster.report(2, id, ReplicaReport.Kind.DRAINED, 0, 0);

        assertThat(cluster.partition(id))
                .returns(2, PartitionMetadata::leader)
                .returns(false, PartitionMetadata::isHandingOver);
    }

    @Test
    void aHandoverThatFailedIsNotTriedAgainAtOnce() {
        PartitionId id = displaced();
        cluster.pass(PeriodicTasks.SETTLING_MILLIS + 500);
        cluster.report(2, id, ReplicaReport.Kind.NOT_DRAINED, 0, 0);

        cluster.pass(5_000);
        assertThat(cluster.partition(id).isHandingOver()).isFalse();
        cluster.pass(5_000);
        assertThat(cluster.partition(id).isHandingOver()).isTrue();
    }

    @Test
    void aFailedNodesLeadershipsSpreadEvenly() {
        Cluster five = Cluster.of(5);
        five.create("orders", 200, 3);

        five.fence(1);

        assertThat(five.each(NodeLoad::leading).subList(1, 5))
                .allSatisfy(leading -> assertThat(leading).isBetween(49, 51));
    }

    @Test
    void aNodeThatIsStoppingIsRelievedOfAllAtOnce() {
        cluster.create("many", 900, 3);
        PartitionId alone = cluster.createOn("alone", 1);

        cluster.controller.beginControlledShutdown(
                1, cluster.image().node(1).orElseThrow().incarnation());
        cluster.log.commitAll();
        assertThat(Handovers.isRelieved(cluster.image(), 1)).isFalse();
        for (PartitionId id : cluster.partitions()) {
            if (cluster.partition(id).isHandingOver()) {
                cluster.report(1, id, ReplicaReport.Kind.DRAINED, 0, 0);
            }
        }
        assertThat(cluster.each(NodeLoad::leading)).containsExactly(1, 450, 450);
        assertThat(Handovers.isRelieved(cluster.image(), 1))
                .as("while it is in ISRs that can do without it")
                .isFalse();

        cluster.partitions().stream()
                .filter(id -> !id.equals(alone))
                .forEach(id -> cluster.propose(cluster.partition(id).leader(), cluster.proposal(id, 2, 3)));
        assertThat(Handovers.isRelieved(cluster.image(), 1)).isTrue();
    }

    @Test
    void maintenanceMovesLeadershipAloneAndOutlastsARestart() {
        cluster.create("orders", 6, 3);

        cluster.setDuty(1, NodeState.Duty.MAINTENANCE);
        cluster.work(500);
        cluster.start(1);
        cluster.work(20_000);
        assertThat(cluster.each(NodeLoad::leading)).containsExactly(0, 3, 3);
        assertThat(cluster.each(load -> load.replicas().size())).containsOnly(6);

        cluster.setDuty(1, NodeState.Duty.NORMAL);
        cluster.work(1_000);
        assertThat(cluster.each(NodeLoad::leading)).containsOnly(2);
    }

    @Test
    void aReplicaThatIsOutOfSyncLeadsOnlyOnRequest() {
        PartitionId id = cluster.createOn("orders", 1, 2, 3);
        cluster.propose(1, cluster.proposal(id, 1, 2));
        cluster.fence(1);
        cluster.fence(2);
        cluster.report(3, id, ReplicaReport.Kind.IMPATIENT_CANDIDATE, 0, 7);
        cluster.pass(60_000);
        assertThat(cluster.partition(id).leader()).isEqualTo(PartitionMetadata.NO_LEADER);

        assertThat(elect(1)).isEqualTo(ErrorCode.NONE);

        assertThat(cluster.partition(id))
                .returns(3, PartitionMetadata::leader)
                .returns(cluster.partition(id).leaderEpoch(), PartitionMetadata::uncleanEpoch);
        assertThat(cluster.partition(id).flags().lost())
                .as("the member that fills the ISR up")
                .hasSize(1);
    }

    @Test
    void aTopicThatAllowsItIsLedByTheLongestLogThatIsUp() {
        Map<String, String> settings = Map.of("unclean.leader.election.enable", "true", "min.insync.replicas", "1");
        PartitionId id = new PartitionId(
                cluster.create(new TopicSpec("orders", -1, -1, Map.of(0, List.of(1, 2, 3)), settings))
                        .id(),
                0);
        cluster.propose(1, cluster.proposal(id, 1));
        cluster.fence(1);

        cluster.report(2, id, ReplicaReport.Kind.CANDIDATE, 0, 5);
        assertThat(cluster.partition(id).leader()).isEqualTo(PartitionMetadata.NO_LEADER);
        cluster.report(3, id, ReplicaReport.Kind.CANDIDATE, 0, 9);

        assertThat(cluster.partition(id))
                .returns(3, PartitionMetadata::leader)
                .returns(List.of(3), PartitionMetadata::isr);
    }

    @Test
    void theLastMemberThatHasLostItsDataLeadsOnlyOnRequest() {
        PartitionId id = cluster.createOn("orders", 1);
        cluster.fence(1);
        cluster.register(cluster.newProcess(1, FolderHistory.Condition.LOST));
        cluster.report(1, id, ReplicaReport.Kind.IMPATIENT_CANDIDATE, -1, 0);
        cluster.pass(60_000);
        assertThat(elect(0)).isEqualTo(ErrorCode.PREFERRED_LEADER_NOT_AVAILABLE);
        assertThat(cluster.partition(id).leader()).isEqualTo(PartitionMetadata.NO_LEADER);

        assertThat(elect(1)).isEqualTo(ErrorCode.NONE);
        assertThat(cluster.partition(id))
                .returns(1, PartitionMetadata::leader)
                .returns(ReplicaFlags.NONE, PartitionMetadata::flags);
    }

    /** A partition that prefers node 1, which has just come back, and that node 2 leads. */
    private PartitionId displaced() {
        PartitionId id = cluster.createOn("orders", 1, 2, 3);
        cluster.start(1);
        return id;
    }

    private ErrorCode elect(int type) {
        ElectLeadersRequest request =
                new ElectLeadersRequest((byte) type, List.of(new TopicPartitions("orders", List.of(0))), 0);
        return ErrorCode.of(cluster.committed(cluster.controller.electLeaders(request))
                .replicaElectionResults()
                .get(0)
                .partitionResult()
                .get(0)
                .errorCode());
    }
}
