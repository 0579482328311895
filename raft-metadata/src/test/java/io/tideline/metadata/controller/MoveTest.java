package io.tideline.metadata.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.replica.IsrProposal;
import io.tideline.protocol.replica.ReplicaReport;
import java.util.List;
import org.junit.jupiter.api.Test;

class MoveTest {
    private final Cluster cluster = Cluster.of(6);
    private final PartitionId id = cluster.createOn("orders", 1, 2, 3);

    @Test
    void aMoveGrowsWaitsForTheNewReplicasAndShrinksUnderANewEpoch() {
        cluster.reassign(id, 4, 5, 3);
        cluster.propose(1, cluster.proposal(id, 1, 2, 3, 4));
        cluster.pass(20_000);
        assertThat(now())
                .returns(List.of(4, 5, 3, 1, 2), PartitionMetadata::replicas)
                .returns(false, PartitionMetadata::isHandingOver);

        cluster.work(500);

        assertThat(now())
                .returns(List.of(4, 5, 3), PartitionMetadata::replicas)
                .returns(4, PartitionMetadata::leader)
                .returns(1, PartitionMetadata::leaderEpoch);
        assertThat(now().isr()).containsOnly(3, 4, 5);
    }

    @Test
    void aReplicaThatIsRemovedAndAddedAgainDoesNotJoinOnItsOldProgress() {
        cluster.reassign(id, 1, 2, 3, 4);
        IsrProposal late = cluster.proposal(id, 1, 2, 3, 4);
        cluster.reassign(id);
        cluster.reassign(id, 1, 2, 3, 4);

        cluster.propose(
                1, new IsrProposal(id, late.leaderEpoch(), now().version(), late.isr(), late.joinedAtNodeEpoch()));

        assertThat(now().isr()).containsOnly(1, 2, 3);
    }

    @Test
    void aMoveDoesNotEndWithFewerCurrentCopiesThanItBeganWith() {
        cluster.reassign(id, 4, 2, 3);
        cluster.fence(2);
        cluster.fence(3);
        cluster.work(20_000);
        assertThat(now().replicas()).containsOnly(1, 2, 3, 4);

        cluster.start(2);
        cluster.work(1_000);
        assertThat(now().replicas()).containsExactly(4, 2, 3);
    }

    @Test
    void aCancellationWaitsWhileTheNewReplicasHoldTheOnlyCurrentCopies() {
        cluster.reassign(id, 4, 5, 6);
        cluster.propose(1, cluster.proposal(id, 1, 4, 5));
        cluster.fence(1);

        assertThat(cluster.reassign(id)).isEqualTo(ErrorCode.NONE);
        assertThat(now().replicas()).contains(4, 5);

        cluster.work(1_000);
        assertThat(now().replicas()).containsExactly(1, 2, 3);
        assertThat(now().isr()).containsOnly(2, 3);
    }

    @Test
    void aMoveWaitsForEveryNewReplica() {
        cluster.reassign(id, 1, 2, 3, 4, 5);
        cluster.propose(1, cluster.proposal(id, 1, 2, 3, 4));

        cluster.pass(1_000);

        assertThat(now().adding()).containsExactly(4, 5);
    }

    @Test
    void aShrinkKeepsAsManyCurrentCopiesAsItCanThoughTheMinimumIsLower() {
        cluster.fence(3);
        cluster.reassign(id, 2, 3);

        cluster.work(1_000);

        assertThat(now().isr()).containsOnly(1, 2);
    }

    @Test
    void aCancellationWaitsWhileTooFewOfTheOldReplicasAreCurrent() {
        cluster.reassign(id, 4, 5, 6);
        cluster.propose(1, cluster.proposal(id, 1, 4));

        cluster.reassign(id);

        assertThat(now())
                .returns(List.of(1, 2, 3), PartitionMetadata::target)
                .returns(List.of(1, 4), PartitionMetadata::isr);
    }

    @Test
    void aCancellationKeepsANewReplicaThatMayBeTheLastToSurvive() {
        PartitionId single = cluster.createOn("single", 1);
        cluster.reassign(single, 2, 3);
        cluster.propose(1, cluster.proposal(single, 1, 2));
        cluster.fence(2);
        cluster.fence(1);

        cluster.reassign(single);
        cluster.start(2);

        assertThat(cluster.partition(single).leader()).isEqualTo(2);
    }

    @Test
    void aCancellationKeepsANewReplicaThatCanRepairTheOldOne() {
        PartitionId single = cluster.createOn("single", 1);
        cluster.reassign(single, 2, 3);
        cluster.propose(1, cluster.proposal(single, 1, 2));
        cluster.fence(2);
        cluster.report(1, single, ReplicaReport.Kind.DAMAGED, 0, 0);

        cluster.reassign(single);

        assertThat(cluster.partition(single).replicas()).contains(2);
    }

    @Test
    void aPartitionCanBeShrunkAwayFromNodesThatAreDown() {
        cluster.fence(3);
        cluster.propose(1, cluster.proposal(id, 1, 2));
        cluster.fence(2);

        cluster.reassign(id, 1);
        cluster.pass(Controller.TICK_MILLIS);

        assertThat(now()).returns(List.of(1), PartitionMetadata::replicas).returns(List.of(1), PartitionMetadata::isr);
    }

    @Test
    void aCancellationIsOtherwiseMadeAtOnce() {
        cluster.reassign(id, 4, 5, 6);

        cluster.reassign(id);

        assertThat(now())
                .returns(List.of(1, 2, 3), PartitionMetadata::replicas)
                .returns(false, PartitionMetadata::isMoving);
        assertThat(cluster.reassign(id)).isEqualTo(ErrorCode.NO_REASSIGNMENT_IN_PROGRESS);
    }

    @Test
    void anotherControllerFinishesAMoveFromAnyStep() {
        cluster.reassign(id, 4, 5, 6);
        for (int step = 0; step < 3; step++) {
            cluster.replaceController();
            cluster.work(Controller.TICK_MILLIS);
        }

        assertThat(now().replicas()).containsExactly(4, 5, 6);
    }

    @Test
    void theMinimumIsrRisesOnlyWhenAGrowthHasEnded() {
        PartitionId single = cluster.createOn("single", 1);

        cluster.reassign(single, 1, 2, 3);
        assertThat(cluster.topic("single").minInSyncReplicas(cluster.partition(single), cluster.image()))
                .isOne();
        cluster.work(500);

        assertThat(cluster.topic("single").minInSyncReplicas(cluster.partition(single), cluster.image()))
                .isEqualTo(2);
        assertThat(cluster.partition(single).leaderEpoch()).isZero();
    }

    @Test
    void theOnlyUndamagedCopyIsNotRemoved() {
        cluster.report(3, id, ReplicaReport.Kind.DAMAGED, 0, 0);
        cluster.reassign(id, 3);
        cluster.work(1_000);
        assertThat(now().replicas()).contains(1, 2);

        cluster.report(3, id, ReplicaReport.Kind.REPAIRED, 0, 0);
        cluster.work(500);
        assertThat(now().replicas()).containsExactly(3);
    }

    private PartitionMetadata now() {
        return cluster.partition(id);
    }
}
