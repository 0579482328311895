package io.tideline.console;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.tideline.coordinator.transaction.TransactionPhase;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.protocol.message.DescribeTransactionsResponse.TransactionState;
import io.tideline.protocol.transaction.TransactionAbort;
import java.util.List;
import java.util.Map;

/** Aborts a transaction, and fences its producer so that it cannot continue as if nothing had been aborted. */
record AbortTransaction(Viewer viewer) implements Action {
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
        TransactionState transaction = Viewer.await(new AbortCalls(viewer, coordinator, id()).describeTransaction());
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

    /** Returns the address of the page that reports the abort. */
    String abort(int coordinator, TransactionState transaction) {
        TransactionAbort abort = new TransactionAbort(
                transaction,
                TransactionAbort.Dialect.of(viewer.image().clusterVersion()),
                new AbortCalls(viewer, coordinator, id()));
        return switch (Viewer.await(abort.run())) {
            case ABORTED -> Links.to("/transactions", Console.NOTICE_FIELD, "fenced");
            case ENDED_FIRST -> throw notOpen();
            case UNKNOWN ->
                throw new ProblemException(
                        HttpResponseStatus.CONFLICT,
                        "The transaction has ended and its producer is fenced, but its outcome is unknown: it may have"
                                + " committed just before the abort. Look for its records on its topics' Records pages,"
                                + " which show them only if it committed.");
        };
    }

    private ProblemException notOpen() {
        return new ProblemException(
                HttpResponseStatus.CONFLICT, "“%s” has no open transaction.".formatted(DisplayFormat.brief(id())));
    }

    private String id() {
        return viewer.request().field("id");
    }
}
