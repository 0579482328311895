package io.tideline.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeTransactionsResponse;
import io.tideline.protocol.message.DescribeTransactionsResponse.TransactionState;
import io.tideline.protocol.message.EndTxnResponse;
import io.tideline.protocol.message.InitProducerIdRequest;
import io.tideline.protocol.message.InitProducerIdResponse;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AbortTransactionTest {
    private static final long START_MILLIS = 1_000;

    private final ScriptedNode node = new ScriptedNode();

    @BeforeEach
    void script() {
        node.on(Apis.END_TXN, any -> EndTxnResponse.builder().build());
        node.on(Apis.INIT_PRODUCER_ID, any -> InitProducerIdResponse.builder().build());
    }

    @Test
    void abortOfTheTransactionThatWasShownIsReported() {
        describeAs(transaction(ErrorCode.NONE, "CompleteAbort", START_MILLIS));

        assertThat(abort()).endsWith("fenced");
    }

    @Test
    void abortThatMetALaterTransactionSaysThatTheOneShownMayHaveCommitted() {
        describeAs(transaction(ErrorCode.NONE, "CompleteAbort", START_MILLIS + 1));

        assertFencedWithUnknownOutcome();
    }

    @Test
    void abortWhoseOutcomeCannotBeReadSaysSo() {
        describeAs(transaction(ErrorCode.NOT_COORDINATOR, "CompleteAbort", START_MILLIS));

        assertFencedWithUnknownOutcome();
    }

    @Test
    void transactionThatHasEndedFirstCostsItsProducerNothing() {
        node.on(
                Apis.END_TXN,
                any -> EndTxnResponse.builder()
                        .errorCode(ErrorCode.INVALID_TXN_STATE.code())
                        .build());

        assertThatThrownBy(this::abort)
                .isInstanceOf(ProblemException.class)
                .hasMessageContaining("no open transaction");
        assertThat(node.requests(InitProducerIdRequest.class)).isEmpty();
    }

    private void assertFencedWithUnknownOutcome() {
        assertThatThrownBy(this::abort)
                .isInstanceOf(ProblemException.class)
                .hasMessageContainingAll("outcome is unknown", "may have committed", "Look for its records");
        assertThat(node.requests(InitProducerIdRequest.class)).hasSize(1);
    }

    private String abort() {
        return new AbortTransaction(node.viewer(Map.of("id", List.of("billing"))))
                .abort(ScriptedNode.ID, transaction(ErrorCode.NONE, "Ongoing", START_MILLIS));
    }

    private void describeAs(TransactionState transaction) {
        node.on(Apis.DESCRIBE_TRANSACTIONS, any -> new DescribeTransactionsResponse(0, List.of(transaction)));
    }

    private static TransactionState transaction(ErrorCode error, String state, long startMillis) {
        return new TransactionState(error.code(), "billing", state, 60_000, startMillis, 7, (short) 3, List.of());
    }
}
