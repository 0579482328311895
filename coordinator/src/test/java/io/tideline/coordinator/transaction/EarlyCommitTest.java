package io.tideline.coordinator.transaction;

import static io.tideline.coordinator.transaction.TransactionCoordinator.EARLY_COMMIT_GRACE_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.coordinator.group.CoordinatorNode;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Kafka's producer can send a commit ahead of its transaction's first batch. */
class EarlyCommitTest {
    private static final String ID = "till";
    private static final long PAST_THE_GRACE_MILLIS = EARLY_COMMIT_GRACE_MILLIS + 200;

    private final CoordinatorNode node = new CoordinatorNode();
    private ProducerIdAndEpoch producer;

    @BeforeEach
    void startProducer() {
        node.coordinateTransactions(CoordinatorNode.TRANSACTIONS, 1);
        producer = ask((coordinator, reply) -> coordinator.start(ID, ProducerIdAndEpoch.NONE, 60_000, reply))
                .holder();
    }

    @Test
    void producerIsToldToTryAgainInEachTransactionHoweverLongItsBatchThenTakes() {
        for (int transaction = 0; transaction < 3; transaction++) {
            assertThat(commit().error()).isEqualTo(ErrorCode.CONCURRENT_TRANSACTIONS);
            node.pass(PAST_THE_GRACE_MILLIS);
            write();

            TransactionResult committed = commit();

            assertThat(committed.error()).isEqualTo(ErrorCode.NONE);
            producer = committed.holder();
        }
    }

    @Test
    void commitOfNothingIsRefusedInTheEndThoughTheCoordinatorIsIdle() {
        assertThat(commit().error()).isEqualTo(ErrorCode.CONCURRENT_TRANSACTIONS);

        node.pass(PAST_THE_GRACE_MILLIS);

        assertThat(commit().error()).isEqualTo(ErrorCode.INVALID_TXN_STATE);
        assertThat(commit().error()).isEqualTo(ErrorCode.INVALID_TXN_STATE);
    }

    @Test
    void tryingAgainDoesNotExtendTheGrace() {
        commit();
        node.pass(EARLY_COMMIT_GRACE_MILLIS / 2);
        assertThat(commit().error()).isEqualTo(ErrorCode.CONCURRENT_TRANSACTIONS);

        node.pass(PAST_THE_GRACE_MILLIS - EARLY_COMMIT_GRACE_MILLIS / 2);

        assertThat(commit().error()).isEqualTo(ErrorCode.INVALID_TXN_STATE);
    }

    @Test
    void fencedProducerGetsNoGrace() {
        ask((coordinator, reply) -> coordinator.start(ID, ProducerIdAndEpoch.NONE, 60_000, reply));

        assertThat(commit().error()).isEqualTo(ErrorCode.PRODUCER_FENCED);
    }

    private void write() {
        PartitionId orders =
                new PartitionId(node.image().topic("orders").orElseThrow().id(), 0);
        TransactionPartitions scope =
                new TransactionPartitions(Set.of(orders), node.image().version());
        assertThat(ask((coordinator, reply) -> coordinator.include(ID, producer, scope, true, reply))
                        .error())
                .isEqualTo(ErrorCode.NONE);
    }

    private TransactionResult commit() {
        return ask((coordinator, reply) -> coordinator.end(ID, producer, true, true, reply));
    }

    private TransactionResult ask(BiConsumer<TransactionCoordinator, Consumer<TransactionResult>> request) {
        CompletableFuture<TransactionResult> answer = new CompletableFuture<>();
        node.transactions.with(
                ID,
                coordinator -> request.accept(coordinator, answer::complete),
                error -> answer.complete(TransactionResult.of(error)));
        node.settle();
        assertThat(answer).isDone();
        return answer.join();
    }
}
