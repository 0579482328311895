package io.tideline.coordinator.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.coordinator.group.CoordinatorNode;
import io.tideline.protocol.PartitionId;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An open transaction's timeout, on a node that is busy or paused. */
class TransactionTimeoutTest {
    private static final String ID = "till";
    private static final int TIMEOUT_MILLIS = 10_000;

    private final CoordinatorNode node = new CoordinatorNode();
    private TransactionCoordinator coordinator;

    @BeforeEach
    void openTransaction() {
        node.coordinateTransactions(CoordinatorNode.TRANSACTIONS, 1);
        node.transactions.with(ID, found -> coordinator = found, error -> {});
        coordinator.start(ID, ProducerIdAndEpoch.NONE, TIMEOUT_MILLIS, outcome -> {});
        node.settle();
        PartitionId orders =
                new PartitionId(node.image().topic("orders").orElseThrow().id(), 0);
        TransactionPartitions scope =
                new TransactionPartitions(Set.of(orders), node.image().version());
        coordinator.include(ID, transaction().holder(), scope, true, outcome -> {});
        node.settle();
    }

    @Test
    void itRunsOutOnTimeThoughEveryTickIsLate() {
        node.passUnderLoad(TIMEOUT_MILLIS - 500, 500);
        assertThat(transaction().phase()).isEqualTo(TransactionPhase.OPEN);

        node.passUnderLoad(500, 500);

        assertThat(transaction().phase()).isIn(TransactionPhase.ABORTING, TransactionPhase.ABORTED);
    }

    @Test
    void aCoordinatorsOwnPauseAbortsNothing() {
        node.stall(10L * TIMEOUT_MILLIS);
        node.pass(1_000);

        assertThat(transaction().phase()).isEqualTo(TransactionPhase.OPEN);
    }

    private TransactionMetadata transaction() {
        return coordinator.describe(ID).orElseThrow();
    }
}
