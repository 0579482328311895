package io.tideline.coordinator.transaction;

import static io.tideline.protocol.ErrorCode.INVALID_PRODUCER_EPOCH;
import static io.tideline.protocol.ErrorCode.NONE;
import static io.tideline.protocol.ErrorCode.PRODUCER_FENCED;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.coordinator.group.CoordinatorNode;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A producer that has been replaced, or has timed out, can add nothing to what readers see. */
class ProducerFencingTest {
    private final CoordinatorNode node = new CoordinatorNode();
    private final TestPartition first = new TestPartition(node, 0);
    private final TestPartition second = new TestPartition(node, 1);

    @BeforeEach
    void start() {
        node.coordinateTransactions(CoordinatorNode.TRANSACTIONS, 1);
    }

    @Test
    void successorAbortsWhatItsPredecessorLeftOpen() {
        TestProducer.started(node).write(0, "old");

        TestProducer successor = TestProducer.started(node);
        successor.write(0, "new");
        successor.commit();

        assertThat(first.contents()).containsExactly("old", "ABORT", "new", "COMMIT");
    }

    @Test
    void fencedProducerCanNeitherWriteNorCommitNorRecover() {
        TestProducer zombie = TestProducer.started(node);
        zombie.write(0, "old");
        TestProducer.started(node).write(0, "new");

        assertThat(zombie.write(0, "more")).isCompletedWithValue(PRODUCER_FENCED);
        assertThat(zombie.write(1, "more")).isCompletedWithValue(PRODUCER_FENCED);
        assertThat(zombie.commit()).isCompletedWithValue(PRODUCER_FENCED);
        assertThat(zombie.init(TestProducer.TIMEOUT_MILLIS)).isCompletedWithValue(PRODUCER_FENCED);

        assertThat(first.contents()).containsExactly("old", "ABORT", "new");
        assertThat(second.contents()).isEmpty();
    }

    @Test
    void transactionThatTimesOutIsAbortedAndItsProducerMayRecover() {
        TestProducer producer = TestProducer.started(node);
        producer.write(0, "slow");

        node.pass(TestProducer.TIMEOUT_MILLIS + 200);
        assertThat(first.contents()).containsExactly("slow", "ABORT");

        assertThat(producer.commit()).isCompletedWithValue(INVALID_PRODUCER_EPOCH);
        assertThat(producer.init(TestProducer.TIMEOUT_MILLIS)).isCompletedWithValue(NONE);
        assertThat(producer.write(0, "again")).isCompletedWithValue(NONE);
    }

    @Test
    void restOfATransactionThatTimedOutCannotPassForAWholeOne() {
        TestProducer producer = TestProducer.startedWithOldProtocol(node);
        producer.addPartition(0);
        producer.write(0, "debit");
        node.pass(TestProducer.TIMEOUT_MILLIS + 200);

        assertThat(producer.addPartition(1)).isCompletedWithValue(PRODUCER_FENCED);
        assertThat(producer.write(1, "credit")).isCompletedWithValue(PRODUCER_FENCED);

        assertThat(second.contents()).isEmpty();
    }
}
