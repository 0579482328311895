package io.tideline.coordinator.transaction;

import static io.tideline.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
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

/** A transactional write gets into a partition only if a marker is certain to follow it. */
class TransactionVerifierTest {
    private final CoordinatorNode node = new CoordinatorNode();
    private final TestPartition first = new TestPartition(node, 0);
    private final TestPartition second = new TestPartition(node, 1);

    @BeforeEach
    void start() {
        node.coordinateTransactions(CoordinatorNode.TRANSACTIONS, 1);
    }

    @Test
    void writeWaitsUntilTheCoordinatorHasReplicatedItsPartition() {
        TestProducer producer = TestProducer.started(node);
        node.followerHangs = true;

        CompletableFuture<ErrorCode> write = producer.write(0, "debit");
        assertThat(first.contents()).isEmpty();

        node.followerHangs = false;
        node.pass(100);
        assertThat(write).isCompletedWithValue(NONE);
    }

    @Test
    void oldProducerCannotWriteToAPartitionThatItHasNotAdded() {
        TestProducer producer = TestProducer.startedWithOldProtocol(node);
        producer.addPartition(0);

        assertThat(producer.write(0, "debit")).isCompletedWithValue(NONE);
        assertThat(producer.write(1, "credit")).isCompletedWithValue(INVALID_TXN_STATE);
    }

    @Test
    void writeThatItsMarkerOvertakesIsRefused() {
        TestProducer producer = TestProducer.started(node);
        node.holdAnswers(PeerApi.VERIFY_TRANSACTION);
        CompletableFuture<ErrorCode> write = producer.write(0, "late");
        producer.abort();

        node.releaseCalls();

        assertThat(write).isCompletedWithValue(PRODUCER_FENCED);
        assertThat(first.contents()).containsExactly("ABORT");
    }

    @Test
    void writeThatItsMarkerOvertakesIsRefusedThoughTheEpochHasNotChanged() {
        TestProducer producer = TestProducer.startedWithOldProtocol(node);
        producer.addPartition(0);
        node.holdAnswers(PeerApi.VERIFY_TRANSACTION);
        CompletableFuture<ErrorCode> write = producer.write(0, "late");
        producer.abort();

        node.releaseCalls();

        assertThat(write).isCompletedWithValue(INVALID_TXN_STATE);
        assertThat(first.contents()).containsExactly("ABORT");
    }

    @Test
    void writeDoesNotOvertakeOneThatIsBeingVerified() {
        TestProducer producer = TestProducer.started(node);
        producer.write(0, "one");
        node.holdAnswers(PeerApi.VERIFY_TRANSACTION);
        producer.write(1, "two");

        producer.write(0, "three");
        assertThat(first.contents()).containsExactly("one");

        node.releaseCalls();
        assertThat(first.contents()).containsExactly("one", "three");
        assertThat(second.contents()).containsExactly("two");
    }

    @Test
    void onlyTheFirstWriteToAPartitionNeedsTheCoordinator() {
        TestProducer producer = TestProducer.started(node);
        producer.write(0, "one");
        node.setLeading(0, false);

        assertThat(producer.write(0, "two")).isCompletedWithValue(NONE);
        assertThat(producer.write(1, "three")).isCompletedWithValue(COORDINATOR_NOT_AVAILABLE);
    }
}
