package io.tideline.coordinator.transaction;

import static io.tideline.protocol.ErrorCode.INVALID_TXN_STATE;
import static io.tideline.protocol.ErrorCode.NONE;
import static io.tideline.protocol.ErrorCode.PRODUCER_FENCED;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.coordinator.group.CoordinatorNode;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.peer.PeerApi;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** How a commit or an abort reaches the partitions, and when the producer is told. */
class EndTransactionTest {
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
    void commitReachesEveryPartition() {
        producer.write(0, "debit");
        producer.write(1, "credit");
        assertThat(first.hasOpenTransaction()).isTrue();

        assertThat(producer.commit()).isCompletedWithValue(NONE);

        assertThat(first.contents()).containsExactly("debit", "COMMIT");
        assertThat(second.contents()).containsExactly("credit", "COMMIT");
        assertThat(first.hasOpenTransaction()).isFalse();
    }

    @Test
    void abortReachesEveryPartition() {
        producer.write(0, "debit");
        producer.write(1, "credit");

        assertThat(producer.abort()).isCompletedWithValue(NONE);

        assertThat(first.contents()).containsExactly("debit", "ABORT");
        assertThat(second.contents()).containsExactly("credit", "ABORT");
    }

    @Test
    void neitherProducerNorPartitionHearsOfADecisionBeforeItIsReplicated() {
        producer.write(0, "debit");
        node.followerHangs = true;

        CompletableFuture<ErrorCode> commit = producer.commit();
        assertThat(commit).isNotDone();
        assertThat(first.contents()).containsExactly("debit");

        node.followerHangs = false;
        node.pass(100);
        assertThat(commit).isCompletedWithValue(NONE);
        assertThat(first.contents()).containsExactly("debit", "COMMIT");
    }

    @Test
    void repeatedCommitGetsTheSameAnswerAndWritesNothing() {
        producer.write(0, "debit");
        TestProducer retry = producer.copy();
        producer.commit();

        assertThat(retry.commit()).isCompletedWithValue(NONE);

        assertThat(retry.identity).isEqualTo(producer.identity);
        assertThat(first.contents()).containsExactly("debit", "COMMIT");
    }

    @Test
    void commitCannotBeTurnedIntoAnAbort() {
        producer.write(0, "debit");
        TestProducer retry = producer.copy();
        producer.commit();

        assertThat(retry.abort()).isCompletedWithValue(INVALID_TXN_STATE);
    }

    @Test
    void lateCommitDoesNotEndTheNextTransaction() {
        producer.write(0, "debit");
        TestProducer late = producer.copy();
        producer.commit();
        producer.write(0, "next");

        assertThat(late.commit()).isCompletedWithValue(PRODUCER_FENCED);

        assertThat(first.contents()).containsExactly("debit", "COMMIT", "next");
    }

    @Test
    void nextTransactionWaitsForTheMarkersOfTheLast() {
        producer.write(0, "debit");
        node.holdRequests(PeerApi.WRITE_MARKERS);
        assertThat(producer.commit()).isCompletedWithValue(NONE);

        CompletableFuture<ErrorCode> next = producer.write(0, "next");
        assertThat(next).isNotDone();

        node.releaseCalls();
        assertThat(next).isCompletedWithValue(NONE);
        assertThat(first.contents()).containsExactly("debit", "COMMIT", "next");
    }

    @Test
    void deletedTopicIsNotWaitedFor() {
        producer.write(0, "debit");
        node.setPartitions("orders", 0);
        producer.commit();

        assertThat(producer.init(TestProducer.TIMEOUT_MILLIS)).isCompletedWithValue(NONE);
    }
}
