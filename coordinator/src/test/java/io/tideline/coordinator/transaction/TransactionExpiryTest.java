package io.tideline.coordinator.transaction;

import static io.tideline.protocol.ErrorCode.INVALID_TRANSACTION_TIMEOUT;
import static io.tideline.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.coordinator.group.CoordinatorNode;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** How long a transaction may stay open, and how long an idle transactional id is remembered. */
class TransactionExpiryTest {
    private static final int MAX_TIMEOUT_MILLIS = 60_000;
    private static final int ID_EXPIRY_MILLIS = 5_000;

    private final CoordinatorNode node = new CoordinatorNode();
    private final TestPartition orders = new TestPartition(node, 0);
    private TestProducer producer;

    @BeforeEach
    void start() {
        node.coordinateTransactions(
                new TransactionConfig(
                        Duration.ofMillis(MAX_TIMEOUT_MILLIS), Duration.ofMillis(ID_EXPIRY_MILLIS), 16 << 20),
                1);
        producer = TestProducer.started(node);
    }

    @Test
    void timeoutMustBePositiveAndWithinTheMaximum() {
        assertThat(producer.init(0)).isCompletedWithValue(INVALID_TRANSACTION_TIMEOUT);
        assertThat(producer.init(MAX_TIMEOUT_MILLIS + 1)).isCompletedWithValue(INVALID_TRANSACTION_TIMEOUT);
        assertThat(producer.init(MAX_TIMEOUT_MILLIS)).isCompletedWithValue(NONE);
    }

    @Test
    void addingAPartitionDoesNotStartTheTimeoutAgain() {
        producer.write(0, "debit");
        node.pass(TestProducer.TIMEOUT_MILLIS - 1_000);
        assertThat(producer.write(1, "credit")).isCompletedWithValue(NONE);

        node.pass(1_500);

        assertThat(orders.contents()).containsExactly("debit", "ABORT");
    }

    @Test
    void idIsForgottenOnceItHasBeenIdleAndNeverDuringATransaction() {
        producer.init(MAX_TIMEOUT_MILLIS);
        producer.write(0, "debit");
        node.pass(3 * ID_EXPIRY_MILLIS);
        assertThat(producer.commit()).isCompletedWithValue(NONE);

        node.pass(ID_EXPIRY_MILLIS - 1_000);
        assertThat(ids()).containsExactly(TestProducer.TRANSACTIONAL_ID);

        node.pass(2 * ID_EXPIRY_MILLIS);
        assertThat(ids()).isEmpty();
    }

    private Set<String> ids() {
        return node.transactions.list().orElseThrow().keySet();
    }
}
