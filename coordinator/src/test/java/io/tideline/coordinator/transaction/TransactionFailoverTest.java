package io.tideline.coordinator.transaction;

import static io.tideline.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static io.tideline.protocol.ErrorCode.NONE;
import static io.tideline.protocol.ErrorCode.NOT_COORDINATOR;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.coordinator.group.CoordinatorNode;
import io.tideline.coordinator.runtime.CoordinatorLog;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.peer.PeerApi;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a new coordinator takes over, and what a deposed one may no longer say. */
class TransactionFailoverTest {
    private final CoordinatorNode node = new CoordinatorNode();
    private final TestPartition first = new TestPartition(node, 0);
    private final TestPartition second = new TestPartition(node, 1);
    private TestProducer producer;

    @BeforeEach
    void start() {
        node.coordinateTransactions(CoordinatorNode.TRANSACTIONS, 1);
        producer = TestProducer.started(node);
    }

    @Test
    void newCoordinatorWritesTheMarkersOfADecidedTransaction() {
        producer.write(0, "debit");
        producer.write(1, "credit");
        node.holdRequests(PeerApi.WRITE_MARKERS);
        assertThat(producer.commit()).isCompletedWithValue(NONE);
        assertThat(first.contents()).containsExactly("debit");

        node.stopHolding();
        node.restart();
        node.pass(100);

        assertThat(first.contents()).containsExactly("debit", "COMMIT");
        assertThat(second.contents()).containsExactly("credit", "COMMIT");
    }

    @Test
    void openTransactionGoesOnUnderANewCoordinator() {
        producer.write(0, "debit");
        node.restart();
        producer.write(1, "credit");

        assertThat(producer.commit()).isCompletedWithValue(NONE);

        assertThat(first.contents()).containsExactly("debit", "COMMIT");
        assertThat(second.contents()).containsExactly("credit", "COMMIT");
    }

    @Test
    void deposedCoordinatorsLateMarkerDoesNotEndTheNextTransaction() {
        producer.write(0, "debit");
        node.holdRequests(PeerApi.WRITE_MARKERS);
        producer.commit();
        node.stopHolding();
        node.reelect();
        producer.write(0, "next");

        node.releaseCalls();

        assertThat(first.contents()).containsExactly("debit", "COMMIT", "next");
    }

    @Test
    void newCoordinatorDoesNotStartTheTimeoutAgain() {
        producer.write(0, "debit");
        node.pass(TestProducer.TIMEOUT_MILLIS - 1_000);
        node.reelect();
        node.pass(500);
        assertThat(first.contents()).containsExactly("debit");

        node.pass(1_000);

        assertThat(first.contents()).containsExactly("debit", "ABORT");
    }

    @Test
    void answerThatWritesNothingWaitsForProofOfLeadership() {
        producer.write(0, "debit");
        TestProducer retry = producer.copy();
        producer.commit();
        node.followerHangs = true;

        CompletableFuture<ErrorCode> repeated = retry.commit();
        assertThat(repeated).isNotDone();

        node.followerHangs = false;
        node.pass(100);
        assertThat(repeated).isCompletedWithValue(NONE);
    }

    @Test
    void coordinatorThatMayHaveASuccessorFencesNobody() {
        // A successor could have given out this epoch, and being fenced is fatal to a producer.
        producer.identity = new ProducerIdAndEpoch(producer.identity.id(), (short) 1);
        node.followerHangs = true;

        CompletableFuture<ErrorCode> commit = producer.commit();
        node.pass(CoordinatorLog.WAIT_MILLIS);

        assertThat(commit).isCompletedWithValue(COORDINATOR_NOT_AVAILABLE);
    }

    @Test
    void coordinatorThatIsDeposedWhileItProvesItsLeadershipGivesNoVerdict() {
        TestProducer.started(node);
        node.followerHangs = true;
        CompletableFuture<ErrorCode> commit = producer.commit();

        node.setLeading(0, false);

        assertThat(commit).isCompletedWithValue(NOT_COORDINATOR);
    }

    @Test
    void coordinatorThatIsDeposedBeforeItsDecisionIsReplicatedDoesNotActOnIt() {
        producer.write(0, "debit");
        node.followerHangs = true;
        CompletableFuture<ErrorCode> commit = producer.commit();

        node.setLeading(0, false);
        node.pass(100);

        assertThat(commit).isCompletedWithValue(NOT_COORDINATOR);
        assertThat(first.contents()).containsExactly("debit");
    }
}
