package io.tideline.coordinator.transaction;

import static io.tideline.protocol.ErrorCode.INVALID_PRODUCER_EPOCH;
import static io.tideline.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.coordinator.group.CoordinatorNode;
import io.tideline.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A transaction that is open in a partition and unknown to its coordinator, as an unclean election can leave one. */
class HangingTransactionTest {
    private static final ProducerIdAndEpoch FORGOTTEN = new ProducerIdAndEpoch(77, (short) 0);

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
    void transactionThatNoCoordinatorClaimsIsAbortedAndAKnownOneIsNot() {
        producer.init((int) CoordinatorNode.TRANSACTIONS.maxTimeout().toMillis());
        producer.write(1, "known");
        first.append(FORGOTTEN, 0, "hanging");

        passTwoSweeps();

        assertThat(first.contents()).containsExactly("hanging", "ABORT");
        assertThat(second.contents()).containsExactly("known");
    }

    @Test
    void nothingIsAbortedWhileACoordinatorCannotBeAsked() {
        first.append(FORGOTTEN, 0, "hanging");
        node.setLeading(0, false);

        passTwoSweeps();
        assertThat(first.contents()).containsExactly("hanging");

        node.setLeading(0, true);
        passTwoSweeps();
        assertThat(first.contents()).containsExactly("hanging", "ABORT");
    }

    @Test
    void coordinatorThatMayHaveASuccessorDisownsNothing() {
        first.append(FORGOTTEN, 0, "hanging");
        node.followerHangs = true;

        passTwoSweeps();

        assertThat(first.contents()).containsExactly("hanging");
    }

    @Test
    void coordinatorThatIsStillLoadingDisownsNothing() {
        producer.write(1, "known");
        // The next leader cannot load until its follower has the record that this write adds.
        node.followerHangs = true;
        producer.write(0, "unverified");
        node.reelect();

        passTwoSweeps();

        assertThat(second.contents()).containsExactly("known");
    }

    @Test
    void producersNextTransactionDoesNotCommitTheHangingOne() {
        first.append(producer.identity, 0, "hanging");
        producer.init(TestProducer.TIMEOUT_MILLIS);

        producer.write(0, "next");
        producer.commit();

        assertThat(first.contents()).containsExactly("hanging", "ABORT", "next", "COMMIT");
    }

    @Test
    void operatorAbortsItOnlyByItsOwnEpoch() {
        first.append(FORGOTTEN, 0, "hanging");
        List<ErrorCode> answers = new ArrayList<>();

        node.transactions.abortByHand(first.id, new ProducerIdAndEpoch(FORGOTTEN.id(), (short) 1), answers::add);
        node.transactions.abortByHand(first.id, FORGOTTEN, answers::add);
        node.settle();

        assertThat(answers).containsExactly(INVALID_PRODUCER_EPOCH, NONE);
        assertThat(first.contents()).containsExactly("hanging", "ABORT");
    }

    private void passTwoSweeps() {
        node.passUnderLoad(62_000, 500);
    }
}
