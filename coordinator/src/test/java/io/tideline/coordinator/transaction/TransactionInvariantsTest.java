package io.tideline.coordinator.transaction;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.tideline.protocol.PartitionId;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** States that must never reach the transaction topic or a partition. */
class TransactionInvariantsTest {
    private static final TransactionPartitions ORDERS =
            new TransactionPartitions(Set.of(new PartitionId(new UUID(1, 1), 0)), 5);

    private final TransactionMetadata empty = TransactionMetadata.first(7, 60_000, 0);
    private final TransactionMetadata open = empty.including(ORDERS, 0);

    @Test
    void decisionToCommitCannotBecomeAnAbort() {
        assertThatIllegalStateException()
                .isThrownBy(() -> open.decided(true, 0).checkSuccessor(open.decided(false, 0)))
                .withMessageContaining("illegal transition");
    }

    @Test
    void openTransactionCannotCompleteWithoutItsMarkers() {
        assertThatIllegalStateException()
                .isThrownBy(() -> open.checkSuccessor(open.ended(0)))
                .withMessageContaining("illegal transition");
    }

    @Test
    void epochCannotGoBack() {
        assertThatIllegalStateException()
                .isThrownBy(() -> empty.atNextEpoch(true, () -> 8).checkSuccessor(empty))
                .withMessageContaining("epoch went back");
    }

    @Test
    void newTransactionCannotReuseTheSerialOfTheLast() {
        assertThatIllegalStateException()
                .isThrownBy(() -> open.decided(true, 0).ended(0).checkSuccessor(open))
                .withMessageContaining("wrong serial");
    }

    @Test
    void undecidedTransactionHasNoMarker() {
        assertThatIllegalStateException().isThrownBy(() -> open.marker(0)).withMessageContaining("not ending");
    }
}
