package io.tideline.broker.console;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.tideline.broker.transaction.Phase;
import io.tideline.metadata.topic.InternalTopic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeTransactionsRequest;
import io.tideline.protocol.message.DescribeTransactionsResponse.TransactionState;
import io.tideline.protocol.message.InitProducerIdRequest;
import java.util.List;
import java.util.Map;

/** Takes the id over, as a restarted producer does. An abort alone would let the producer commit the rest of its work. */
record AbortTransaction(Viewer viewer) implements Action {

    @Override
    public void requireRights() {
        Offers.require(viewer.offers().aborting(id()), "abort this transaction", "Write on its transactional id");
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
        int coordinator = new Coordinators(viewer.image(), InternalTopic.TRANSACTIONS)
                .of(id())
                .orElseThrow(this::notOpen);
        TransactionState transaction = viewer.call(
                        coordinator, Apis.DESCRIBE_TRANSACTIONS, new DescribeTransactionsRequest(List.of(id())))
                .transactionStates()
                .get(0);
        if (transaction.errorCode() != ErrorCode.TRANSACTIONAL_ID_NOT_FOUND.code()) {
            ProblemException.check(transaction.errorCode(), null);
        }
        if (!transaction.transactionState().equals(Phase.OPEN.label())) {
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
                        .formatted(Shown.brief(id())),
                List.of(
                        new Detail("Open for", TransactionsPage.ageOf(transaction)),
                        new Detail("Partitions", String.join("\n", TransactionsPage.partitionsOf(transaction)))),
                Map.of("which", which),
                () -> fence(coordinator, transaction));
    }

    private String fence(int coordinator, TransactionState transaction) {
        InitProducerIdRequest request = InitProducerIdRequest.builder()
                .transactionalId(id())
                .transactionTimeoutMs(transaction.transactionTimeoutMs())
                .build();
        ProblemException.check(
                viewer.change(coordinator, Apis.INIT_PRODUCER_ID, request).errorCode(), null);
        return Links.to("/transactions", Console.NOTICE_FIELD, "fenced");
    }

    private ProblemException notOpen() {
        return new ProblemException(
                HttpResponseStatus.CONFLICT, "“%s” has no open transaction.".formatted(Shown.brief(id())));
    }

    private String id() {
        return viewer.request().field("id");
    }
}
