package io.tideline.protocol.transaction;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.DescribeProducersResponse.ProducerState;
import io.tideline.protocol.message.DescribeTransactionsResponse.TopicData;
import io.tideline.protocol.message.DescribeTransactionsResponse.TransactionState;
import io.tideline.protocol.message.EndTxnRequest;
import io.tideline.protocol.message.InitProducerIdRequest;
import io.tideline.protocol.transaction.TransactionAbort.Dialect;
import io.tideline.protocol.transaction.TransactionAbort.Outcome;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The producer keeps one epoch for all its transactions, and acts just after the operator has seen one open. */
class TransactionAbortTest {
    private static final long PRODUCER = 7;
    private static final short EPOCH = 3;

    @ParameterizedTest
    @EnumSource
    void transactionThatIsStillOpenIsAborted(Dialect dialect) {
        FakeCluster cluster = new FakeCluster(dialect);

        assertThat(cluster.abort()).isEqualTo(Outcome.ABORTED);
        assertThat(cluster.fenced).isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void commitThatComesFirstIsNotReportedAsAborted(Dialect dialect) {
        FakeCluster cluster = new FakeCluster(dialect);
        cluster.state = "CompleteCommit";

        assertThat(cluster.abort()).isEqualTo(Outcome.UNKNOWN);
        assertThat(cluster.fenced).isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void abortOfTheNextTransactionIsNotTakenForThatOfTheOneSeen(Dialect dialect) {
        FakeCluster cluster = new FakeCluster(dialect);
        cluster.startMillis++;

        assertThat(cluster.abort()).isEqualTo(Outcome.UNKNOWN);
    }

    @ParameterizedTest
    @EnumSource
    void producerIsFencedThoughTheOutcomeCannotBeRead(Dialect dialect) {
        FakeCluster cluster = new FakeCluster(dialect);
        cluster.describes = false;

        assertThat(cluster.abort()).isEqualTo(Outcome.UNKNOWN);
        assertThat(cluster.fenced).isTrue();
    }

    @Test
    void commitThatIsUnderWayCostsTheProducerNothing() {
        FakeCluster cluster = new FakeCluster(Dialect.END_KEEPS_EPOCH);
        cluster.state = "PrepareCommit";

        assertThat(cluster.abort()).isEqualTo(Outcome.ENDED_FIRST);
        assertThat(cluster.fenced).isFalse();
    }

    @Test
    void markerIsLookedForInAnyTopicThatTheUserMayRead() {
        FakeCluster oneReadable = new FakeCluster(Dialect.EMPTY_ABORT_KEEPS_START);
        oneReadable.readable.remove("orders");
        FakeCluster noneReadable = new FakeCluster(Dialect.EMPTY_ABORT_KEEPS_START);
        noneReadable.readable.clear();

        assertThat(oneReadable.abort()).isEqualTo(Outcome.ABORTED);
        assertThat(noneReadable.abort()).isEqualTo(Outcome.UNKNOWN);
    }

    @Test
    void abortThatIsSeenUnderWayNeedsNoMarker() {
        FakeCluster cluster = new FakeCluster(Dialect.EMPTY_ABORT_KEEPS_START);
        cluster.readable.clear();
        cluster.stateAfterAbort = "PrepareAbort";

        assertThat(cluster.abort()).isEqualTo(Outcome.ABORTED);
    }

    @Test
    void successorsWriteIsNotTakenForTheMarker() {
        FakeCluster cluster = new FakeCluster(Dialect.EMPTY_ABORT_KEEPS_START);
        cluster.state = "CompleteCommit";
        cluster.epochInPartitions = EPOCH + 2;

        assertThat(cluster.abort()).isEqualTo(Outcome.UNKNOWN);
    }

    private static final class FakeCluster implements TransactionAbort.Calls {
        final Set<String> readable = new HashSet<>(Set.of("orders", "refunds"));
        String state = "Ongoing";
        String stateAfterAbort = "CompleteAbort";
        long startMillis = 1_000;
        int epochInPartitions = EPOCH;
        boolean describes = true;
        boolean fenced;

        private final Dialect dialect;
        private final TransactionState seen = described();

        FakeCluster(Dialect dialect) {
            this.dialect = dialect;
        }

        Outcome abort() {
            return new TransactionAbort(seen, dialect, this).run().join();
        }

        @Override
        public CompletableFuture<ErrorCode> endTxn(EndTxnRequest request, Set<ErrorCode> expected) {
            assertThat(dialect).isNotEqualTo(Dialect.END_KEEPS_EPOCH);
            if (state.equals("Ongoing")) {
                abortWhatIsOpen();
            } else {
                state = "CompleteAbort";
                startMillis += dialect == Dialect.EMPTY_ABORT_HAS_OWN_START ? 1 : 0;
            }
            return completedFuture(ErrorCode.NONE);
        }

        @Override
        public CompletableFuture<ErrorCode> initProducerId(InitProducerIdRequest request, Set<ErrorCode> expected) {
            boolean busy = !state.startsWith("Complete");
            if (state.equals("Ongoing")) {
                abortWhatIsOpen();
            }
            if (busy && expected.contains(ErrorCode.CONCURRENT_TRANSACTIONS)) {
                return completedFuture(ErrorCode.CONCURRENT_TRANSACTIONS);
            }
            state = "Empty";
            startMillis = -1;
            fenced = true;
            return completedFuture(ErrorCode.NONE);
        }

        @Override
        public CompletableFuture<TransactionState> describeTransaction() {
            return describes ? completedFuture(described()) : failedFuture(new IllegalStateException("no answer"));
        }

        @Override
        public CompletableFuture<List<ProducerState>> describeProducers(String topic, int partition) {
            return readable.contains(topic)
                    ? completedFuture(List.of(
                            new ProducerState(PRODUCER + 1, EPOCH + 1, 0, 0, 0, -1),
                            new ProducerState(PRODUCER, epochInPartitions, 0, 0, 0, -1)))
                    : failedFuture(new IllegalStateException("not authorized"));
        }

        private void abortWhatIsOpen() {
            state = stateAfterAbort;
            epochInPartitions = EPOCH + 1;
        }

        private TransactionState described() {
            return new TransactionState(
                    (short) 0,
                    "billing",
                    state,
                    60_000,
                    startMillis,
                    PRODUCER,
                    EPOCH,
                    List.of(new TopicData("orders", List.of(0)), new TopicData("refunds", List.of(2))));
        }
    }
}
