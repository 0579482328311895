package io.tideline.protocol.transaction;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.DescribeProducersResponse.ProducerState;
import io.tideline.protocol.message.DescribeTransactionsResponse.TransactionState;
import io.tideline.protocol.message.EndTxnRequest;
import io.tideline.protocol.message.InitProducerIdRequest;
import io.tideline.protocol.version.ClusterVersion;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Aborts another producer's open transaction, and fences that producer. A producer that keeps one epoch for all its
 * transactions can commit just before the abort arrives, and no request fails because of that. So an abort is reported
 * only on evidence that is gathered afterwards. Immutable, and runs on the threads that complete its {@link Calls}.
 */
public final class TransactionAbort {
    public enum Outcome {
        /** The transaction is aborted, and its producer fenced. */
        ABORTED,
        /** It had ended, or was decided, before the abort arrived. Nothing was changed. */
        ENDED_FIRST,
        /** It has ended and its producer is fenced, but it may have committed. */
        UNKNOWN
    }

    /** How a cluster's coordinators treat an abort. */
    public enum Dialect {
        /** Kafka below {@code transaction.version} 2. After EndTxn the producer could go on and commit the rest. */
        END_KEEPS_EPOCH,
        /** Tideline 0.1.0. An abort with nothing open keeps the start time of the transaction before it. */
        EMPTY_ABORT_KEEPS_START,
        /** An abort with nothing open gets a start time of its own. */
        EMPTY_ABORT_HAS_OWN_START;

        /** Until an upgrade is finalized, the coordinator may run the older release. */
        public static Dialect of(ClusterVersion version) {
            return version.isAtLeast(ClusterVersion.V2) ? EMPTY_ABORT_HAS_OWN_START : EMPTY_ABORT_KEEPS_START;
        }
    }

    /** The requests of an abort. Each fails for an error that is not among those {@code expected}. */
    public interface Calls {
        CompletableFuture<ErrorCode> endTxn(EndTxnRequest request, Set<ErrorCode> expected);

        CompletableFuture<ErrorCode> initProducerId(InitProducerIdRequest request, Set<ErrorCode> expected);

        CompletableFuture<TransactionState> describeTransaction();

        CompletableFuture<List<ProducerState>> describeProducers(String topic, int partition);
    }

    private static final Set<ErrorCode> ENDED_FIRST = Set.of(
            ErrorCode.INVALID_TXN_STATE,
            ErrorCode.PRODUCER_FENCED,
            ErrorCode.INVALID_PRODUCER_EPOCH,
            ErrorCode.INVALID_PRODUCER_ID_MAPPING);

    private static final String ABORTING = "PrepareAbort";
    private static final Set<String> ABORT_DECIDED = Set.of(ABORTING, "CompleteAbort");
    private static final Set<String> COMMIT_DECIDED = Set.of("PrepareCommit", "CompleteCommit");

    /** One partition is enough, but the user may not be allowed to read every topic. */
    private static final int MAX_TOPICS_ASKED = 16;

    private final TransactionState seen;
    private final Dialect dialect;
    private final Calls calls;

    /** {@code seen} is the open transaction, as its coordinator has just described it. */
    public TransactionAbort(TransactionState seen, Dialect dialect, Calls calls) {
        this.seen = seen;
        this.dialect = dialect;
        this.calls = calls;
    }

    public CompletableFuture<Outcome> run() {
        return dialect == Dialect.END_KEEPS_EPOCH ? byFencing() : byEnding();
    }

    /** EndTxn names the epoch, so it is refused after a commit that has bumped it. */
    private CompletableFuture<Outcome> byEnding() {
        EndTxnRequest end = new EndTxnRequest(seen.transactionalId(), seen.producerId(), seen.producerEpoch(), false);
        return calls.endTxn(end, ENDED_FIRST)
                .thenCompose(error -> error == ErrorCode.NONE
                        ? stateOfSeen().thenCompose(this::fenceAndJudge)
                        : completedFuture(Outcome.ENDED_FIRST));
    }

    /**
     * While a transaction is open, InitProducerId starts its abort and asks to be repeated. The repeat erases the
     * transaction's state, so that is read in between.
     */
    private CompletableFuture<Outcome> byFencing() {
        return fence(Set.of(ErrorCode.CONCURRENT_TRANSACTIONS))
                .thenCompose(error -> error == ErrorCode.NONE
                        ? completedFuture(Outcome.UNKNOWN)
                        : stateOfSeen()
                                .thenCompose(state -> COMMIT_DECIDED.contains(state)
                                        ? completedFuture(Outcome.ENDED_FIRST)
                                        : fenceAndJudge(state)));
    }

    /** The fence is answered once the markers have been written. */
    private CompletableFuture<Outcome> fenceAndJudge(String state) {
        return fence(Set.of())
                .thenCompose(fenced -> isAborted(state))
                .thenApply(aborted -> aborted ? Outcome.ABORTED : Outcome.UNKNOWN);
    }

    private CompletableFuture<Boolean> isAborted(String state) {
        if (!ABORT_DECIDED.contains(state)) {
            return completedFuture(false);
        }
        // An abort with nothing open has no markers to write, so it is never seen under way.
        return dialect != Dialect.EMPTY_ABORT_KEEPS_START || state.equals(ABORTING)
                ? completedFuture(true)
                : hasAbortMarker();
    }

    /** The abort's marker has the next epoch. A commit's has the producer's own, and a successor writes at a later one. */
    private CompletableFuture<Boolean> hasAbortMarker() {
        return seen.topics().stream()
                .filter(topic -> !topic.partitions().isEmpty())
                .limit(MAX_TOPICS_ASKED)
                .map(topic -> calls.describeProducers(
                                topic.topic(), topic.partitions().get(0))
                        .thenApply(producers -> producers.stream()
                                .anyMatch(producer -> producer.producerId() == seen.producerId()
                                        && producer.producerEpoch() == seen.producerEpoch() + 1))
                        .exceptionally(unanswered -> false))
                .reduce(completedFuture(false), (one, other) -> one.thenCombine(other, Boolean::logicalOr));
    }

    /**
     * Empty text if another transaction has followed, or there is no answer. Neither may keep the producer from being
     * fenced.
     */
    private CompletableFuture<String> stateOfSeen() {
        return calls.describeTransaction()
                .thenApply(now ->
                        now.transactionStartTimeMs() == seen.transactionStartTimeMs() ? now.transactionState() : "")
                .exceptionally(unanswered -> "");
    }

    private CompletableFuture<ErrorCode> fence(Set<ErrorCode> expected) {
        return calls.initProducerId(
                InitProducerIdRequest.builder()
                        .transactionalId(seen.transactionalId())
                        .transactionTimeoutMs(seen.transactionTimeoutMs())
                        .build(),
                expected);
    }
}
