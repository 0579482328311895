package io.tideline.console;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.tideline.coordinator.transaction.TransactionPhase;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeTransactionsRequest;
import io.tideline.protocol.message.DescribeTransactionsResponse.TransactionState;
import io.tideline.protocol.message.EndTxnRequest;
import io.tideline.protocol.message.InitProducerIdRequest;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Aborts a transaction with EndTxn under its producer's epoch, which is refused if a commit has come first. Then it
 * fences the producer with InitProducerId, so that the producer cannot continue as if nothing had been aborted.
 */
record AbortTransaction(Viewer viewer) implements Action {
    private static final Set<ErrorCode> ENDED_MEANWHILE = EnumSet.of(
            ErrorCode.INVALID_TXN_STATE,
            ErrorCode.PRODUCER_FENCED,
            ErrorCode.INVALID_PRODUCER_EPOCH,
            ErrorCode.INVALID_PRODUCER_ID_MAPPING);

    @Override
    public void requireRights() {
        AllowedActions.require(
                viewer.allowedActions().aborting(id()), "abort this transaction", "Write on its transactional id");
    }

    @Override
    public String title() {
        return "Abort a transaction";
    }

    @Override
    public String backHref() {
        return "/transactions";
    }

    @Override
    public List<String> subjects() {
        return List.of("id");
    }

    @Override
    public List<Field> fields() {
        return List.of();
    }

    @Override
    public Plan plan() {
        int coordinator = new CoordinatorNodes(viewer.image(), InternalTopic.TRANSACTIONS)
                .of(id())
                .orElseThrow(this::notOpen);
        TransactionState transaction = describe(coordinator);
        if (!transaction.transactionState().equals(TransactionPhase.OPEN.label())) {
            throw notOpen();
        }
        String which = transaction.producerEpoch() + "." + transaction.transactionStartTimeMs();
        if (viewer.field("step").equals("confirm") && !viewer.field("which").equals(which)) {
            throw new ProblemException(
                    HttpResponseStatus.CONFLICT,
                    "That transaction has ended, and its producer has begun another. Nothing was aborted.");
        }
        return new Plan(
                "Abort the transaction of “%s”? Its records are discarded, and its producer is fenced and has to be started again."
                        .formatted(DisplayFormat.brief(id())),
                List.of(
                        new Detail("Open for", TransactionsPage.ageOf(transaction)),
                        new Detail("Partitions", String.join("\n", TransactionsPage.partitionsOf(transaction)))),
                Map.of("which", which),
                () -> abort(coordinator, transaction));
    }

    private String abort(int coordinator, TransactionState transaction) {
        EndTxnRequest end = new EndTxnRequest(id(), transaction.producerId(), transaction.producerEpoch(), false);
        short error = viewer.change(coordinator, Apis.END_TXN, end).errorCode();
        if (ENDED_MEANWHILE.contains(ErrorCode.of(error))) {
            throw notOpen();
        }
        ProblemException.check(error, null);
        // A producer that keeps its epoch may have committed just before, and then EndTxn has aborted a later
        // transaction.
        boolean wasTheOne = isStillTheLatest(coordinator, transaction);
        InitProducerIdRequest request = InitProducerIdRequest.builder()
                .transactionalId(id())
                .transactionTimeoutMs(transaction.transactionTimeoutMs())
                .build();
        ProblemException.check(
                viewer.change(coordinator, Apis.INIT_PRODUCER_ID, request).errorCode(), null);
        if (!wasTheOne) {
            throw new ProblemException(
                    HttpResponseStatus.CONFLICT,
                    "The transaction has ended and its producer is fenced, but it may have committed just before.");
        }
        return Links.to("/transactions", Console.NOTICE_FIELD, "fenced");
    }

    /** Also false if there is no answer, which must not prevent fencing the producer. */
    private boolean isStillTheLatest(int coordinator, TransactionState transaction) {
        try {
            return describe(coordinator).transactionStartTimeMs() == transaction.transactionStartTimeMs();
        } catch (ProblemException unanswered) {
            return false;
        }
    }

    private TransactionState describe(int coordinator) {
        TransactionState transaction = viewer.call(
                        coordinator, Apis.DESCRIBE_TRANSACTIONS, new DescribeTransactionsRequest(List.of(id())))
                .transactionStates()
                .get(0);
        if (transaction.errorCode() != ErrorCode.TRANSACTIONAL_ID_NOT_FOUND.code()) {
            ProblemException.check(transaction.errorCode(), null);
        }
        return transaction;
    }

    private ProblemException notOpen() {
        return new ProblemException(
                HttpResponseStatus.CONFLICT, "“%s” has no open transaction.".formatted(DisplayFormat.brief(id())));
    }

    private String id() {
        return viewer.request().field("id");
    }
}
