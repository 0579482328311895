package io.tideline.metadata.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.metadata.topic.TopicSpec;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.replica.IsrProposal;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class IsrTest {
    private final Cluster cluster = Cluster.of(4);
    private final PartitionId orders = cluster.createOn("orders", 1, 2, 3);

    @Test
    void lateProposalDoesNotReadmitAFencedNode() {
        cluster.propose(1, cluster.proposal(orders, 1, 2));
        IsrProposal late = cluster.proposal(orders, 1, 3);
        cluster.fence(3);

        cluster.propose(1, late);

        assertThat(cluster.partition(orders).isr()).containsExactly(1, 2);
    }

    @Test
    void lateProposalDoesNotReadmitANodeThatHasRestartedSinceItCaughtUp() {
        cluster.propose(1, cluster.proposal(orders, 1, 2));
        IsrProposal late = cluster.proposal(orders, 1, 2, 3);
        cluster.start(3);

        cluster.propose(1, late);
        assertThat(cluster.partition(orders).isr()).containsExactly(1, 2);

        cluster.propose(1, cluster.proposal(orders, 1, 2, 3));
        assertThat(cluster.partition(orders).isr()).containsExactly(1, 2, 3);
    }

    @Test
    void fencingAloneNeverShrinksAnIsr() {
        cluster.fence(3);
        cluster.fence(2);

        assertThat(cluster.partition(orders).isr()).containsExactly(1, 2, 3);
    }

    @Test
    void leaderCannotShrinkItsIsrBelowTheMinimum() {
        cluster.propose(1, cluster.proposal(orders, 1));

        assertThat(cluster.partition(orders).isr()).containsExactly(1, 2, 3);
    }

    @Test
    void minimumAboveTheReplicaCountIsRefused() {
        TopicOutcome outcome =
                cluster.create(new TopicSpec("audit", 1, 2, Map.of(), Map.of("min.insync.replicas", "3")));

        assertThat(outcome)
                .isInstanceOfSatisfying(
                        TopicOutcome.Refused.class,
                        refused -> assertThat(refused.refusal().error()).isEqualTo(ErrorCode.INVALID_CONFIG));
    }

    @Test
    void fencedMemberCanLeaveOnceAnotherTakesItsPlace() {
        cluster.fence(3);
        cluster.propose(1, cluster.proposal(orders, 1, 2));
        cluster.fence(2);
        cluster.start(3);
        cluster.propose(1, cluster.proposal(orders, 1, 3));

        assertThat(cluster.partition(orders).isr()).containsExactly(1, 3);
    }

    @Test
    void refusedProposalMovesTheVersionAndNothingElse() {
        for (Integer[] isr : new Integer[][] {{2, 3}, {1, 2, 4}, {1, 1}}) {
            PartitionMetadata before = cluster.partition(orders);

            cluster.propose(1, cluster.proposal(orders, isr));

            assertThat(cluster.partition(orders))
                    .isEqualTo(new PartitionMetadata(
                                    before.replicas(), before.isr(), 1, 0, cluster.epochOf(1), before.version() + 1)
                            .pinned());
        }
    }

    @Test
    void proposalFromOldStateOrAnotherNodeCostsNoEntry() {
        IsrProposal first = cluster.proposal(orders, 1, 2);
        cluster.propose(1, first);
        IsrProposal grow = cluster.proposal(orders, 1, 2, 3);
        int entries = cluster.log.committed().size();

        cluster.propose(1, first);
        cluster.propose(2, grow);
        cluster.propose(1, new IsrProposal(orders, 7, grow.version(), grow.isr(), grow.joinedAtNodeEpoch()));
        cluster.controller.proposeIsr(1, cluster.epochOf(1) + 100, List.of(grow));
        cluster.log.commitAll();

        assertThat(cluster.log.committed()).hasSize(entries);
    }

    @Test
    void proposalForADeletedTopicDoesNotTouchItsNamesake() {
        IsrProposal late = cluster.proposal(orders, 1, 2);
        cluster.delete("orders");
        PartitionId again = cluster.createOn("orders", 1, 2, 3);

        cluster.propose(1, late);

        assertThat(cluster.partition(again).isr()).containsExactly(1, 2, 3);
    }
}
