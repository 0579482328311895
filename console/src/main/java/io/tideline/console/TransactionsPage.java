package io.tideline.console;

import io.tideline.coordinator.transaction.TransactionPhase;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeTransactionsRequest;
import io.tideline.protocol.message.DescribeTransactionsResponse;
import io.tideline.protocol.message.DescribeTransactionsResponse.TransactionState;
import io.tideline.protocol.message.ListTransactionsRequest;
import io.tideline.protocol.message.ListTransactionsResponse;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The transactions that have not ended and that the user may see, the oldest first. */
record TransactionsPage(List<Row> rows, boolean any, boolean incomplete, boolean limited, ListPage<?> slice) {
    private static final int MAX_TOPICS_NAMED = 5;

    private static final Map<String, Badge> STATES = Map.of(
            TransactionPhase.OPEN.label(), Badge.plain("Open"),
            TransactionPhase.COMMITTING.label(), Badge.plain("Committing"),
            TransactionPhase.ABORTING.label(), Badge.warning("Aborting"));

    record Row(String id, Badge state, String age, String timeout, List<String> partitions, String abortHref) {}

    static View of(Viewer viewer) {
        List<Optional<List<TransactionState>>> answers = new CoordinatorNodes(
                        viewer.image(), InternalTopic.TRANSACTIONS)
                .all().stream().map(node -> unendedAt(viewer, node)).toList().stream()
                        .map(CompletableFuture::join)
                        .toList();
        ListPage<TransactionState> slice = ListPage.of(
                answers.stream()
                        .flatMap(Optional::stream)
                        .flatMap(List::stream)
                        .filter(one -> STATES.containsKey(one.transactionState()))
                        .sorted(Comparator.comparingLong(TransactionState::transactionStartTimeMs)
                                .thenComparing(TransactionState::transactionalId))
                        .toList(),
                viewer);
        List<Row> rows = slice.items().stream().map(one -> rowOf(viewer, one)).toList();
        return new View(
                "transactions",
                "Transactions",
                "/transactions",
                2_000,
                new TransactionsPage(
                        rows,
                        !rows.isEmpty(),
                        answers.stream().anyMatch(Optional::isEmpty),
                        !viewer.rights().areUnlimited(),
                        slice));
    }

    static String ageOf(TransactionState transaction) {
        return DisplayFormat.age(
                Math.max(0, System.currentTimeMillis() - transaction.transactionStartTimeMs()) / 1_000.0);
    }

    static List<String> partitionsOf(TransactionState transaction) {
        return DisplayFormat.firstOf(
                transaction.topics(),
                MAX_TOPICS_NAMED,
                "topic",
                topic -> topic.topic() + ": " + DisplayFormat.ranges(topic.partitions()));
    }

    /** Empty if the node does not answer. */
    private static CompletableFuture<Optional<List<TransactionState>>> unendedAt(Viewer viewer, int node) {
        ListTransactionsRequest request = ListTransactionsRequest.builder()
                .stateFilters(List.copyOf(STATES.keySet()))
                .build();
        return viewer.ask(node, Apis.LIST_TRANSACTIONS, request)
                .thenCompose(listed -> {
                    ProblemException.check(listed.errorCode(), null);
                    List<String> ids = listed.transactionStates().stream()
                            .map(ListTransactionsResponse.TransactionState::transactionalId)
                            .toList();
                    return viewer.ask(node, Apis.DESCRIBE_TRANSACTIONS, new DescribeTransactionsRequest(ids));
                })
                .handle((described, silence) ->
                        Optional.ofNullable(described).map(DescribeTransactionsResponse::transactionStates));
    }

    private static Row rowOf(Viewer viewer, TransactionState transaction) {
        boolean isOpen = transaction.transactionState().equals(TransactionPhase.OPEN.label());
        return new Row(
                DisplayFormat.brief(transaction.transactionalId()),
                Objects.requireNonNull(STATES.get(transaction.transactionState())),
                ageOf(transaction),
                DisplayFormat.age(transaction.transactionTimeoutMs() / 1_000.0),
                partitionsOf(transaction),
                isOpen && viewer.allowedActions().aborting(transaction.transactionalId())
                        ? Links.to("/abort-transaction", "id", transaction.transactionalId())
                        : "");
    }
}
