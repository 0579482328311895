package io.tideline.coordinator.transaction;

import static io.tideline.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static io.tideline.protocol.ErrorCode.INVALID_PRODUCER_EPOCH;
import static io.tideline.protocol.ErrorCode.NONE;
import static io.tideline.protocol.ErrorCode.NOT_ENOUGH_REPLICAS;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.coordinator.group.CoordinatorNode;
import io.tideline.coordinator.runtime.CoordinatorLog;
import io.tideline.log.state.TransactionRange;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.peer.PeerApi;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A write that a log refuses is never taken for done, and whoever has to try again does. */
class TransactionRetryTest {
    private final CoordinatorNode node = new CoordinatorNode();
    private final TestPartition orders = new TestPartition(node, 0);
    private final PartitionId offsets = new PartitionId(
            node.image().topic(InternalTopic.OFFSETS.topicName()).orElseThrow().id(), 0);
    private TestProducer producer;

    @BeforeEach
    void start() {
        node.coordinateTransactions(CoordinatorNode.TRANSACTIONS, 1);
        producer = TestProducer.started(node);
    }

    @Test
    void decisionThatCannotBeWrittenHasNoEffect() {
        producer.write(0, "debit");
        node.setFollowerFull(true);
        assertThat(producer.commit()).isCompletedWithValue(COORDINATOR_NOT_AVAILABLE);
        node.setFollowerFull(false);

        assertThat(producer.abort()).isCompletedWithValue(NONE);

        assertThat(orders.contents()).containsExactly("debit", "ABORT");
    }

    @Test
    void decisionThatIsNotReplicatedInTimeGetsARetriableError() {
        producer.write(0, "debit");
        node.followerHangs = true;

        CompletableFuture<ErrorCode> commit = producer.commit();
        node.pass(CoordinatorLog.WAIT_MILLIS + 1_000);

        assertThat(commit).isCompletedWithValue(COORDINATOR_NOT_AVAILABLE);
    }

    @Test
    void markerThatIsRefusedIsSentAgain() {
        producer.commitOffset(5);
        node.holdRequests(PeerApi.WRITE_MARKERS);
        producer.commit();
        node.setFollowerFull(true);
        node.releaseCalls();
        assertThat(openInOffsets()).hasSize(1);

        node.setFollowerFull(false);
        node.pass(2_000);

        assertThat(openInOffsets()).isEmpty();
    }

    @Test
    void completionThatIsRefusedIsWrittenLater() {
        producer.write(0, "debit");
        node.holdAnswers(PeerApi.WRITE_MARKERS);
        producer.commit();
        node.pass(1_000);
        node.setFollowerFull(true);
        node.releaseCalls();
        node.pass(1_000);

        node.setFollowerFull(false);
        node.pass(1_000);

        assertThat(producer.write(0, "next")).isCompletedWithValue(NONE);
    }

    @Test
    void operatorIsToldWhenTheAbortCannotBeWritten() {
        producer.commitOffset(5);
        node.setFollowerFull(true);
        List<ErrorCode> answers = new ArrayList<>();

        node.transactions.abortByHand(offsets, producer.identity, answers::add);

        assertThat(answers).containsExactly(NOT_ENOUGH_REPLICAS);
        assertThat(openInOffsets()).hasSize(1);
    }

    @Test
    void abortCanBeRepeatedButNotTurnedIntoACommit() {
        producer.write(0, "debit");
        TestProducer retry = producer.copy();
        producer.abort();

        assertThat(retry.commit()).isCompletedWithValue(INVALID_PRODUCER_EPOCH);
        assertThat(retry.abort()).isCompletedWithValue(NONE);
    }

    private Collection<TransactionRange> openInOffsets() {
        return node.replicas.leader(offsets).log().state().openTransactions();
    }
}
