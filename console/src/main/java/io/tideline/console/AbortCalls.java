package io.tideline.console;

import io.tideline.metadata.image.Topic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeProducersRequest;
import io.tideline.protocol.message.DescribeProducersResponse.PartitionResponse;
import io.tideline.protocol.message.DescribeProducersResponse.ProducerState;
import io.tideline.protocol.message.DescribeTransactionsRequest;
import io.tideline.protocol.message.DescribeTransactionsResponse.TransactionState;
import io.tideline.protocol.message.EndTxnRequest;
import io.tideline.protocol.message.InitProducerIdRequest;
import io.tideline.protocol.transaction.TransactionAbort;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Sends the requests that abort the transaction of one id, with the user's rights. Each blocks the page's thread. */
record AbortCalls(Viewer viewer, int coordinator, String id) implements TransactionAbort.Calls {
    @Override
    public CompletableFuture<ErrorCode> endTxn(EndTxnRequest request, Set<ErrorCode> expected) {
        return now(() -> among(
                expected, viewer.change(coordinator, Apis.END_TXN, request).errorCode()));
    }

    @Override
    public CompletableFuture<ErrorCode> initProducerId(InitProducerIdRequest request, Set<ErrorCode> expected) {
        return now(() -> among(
                expected,
                viewer.change(coordinator, Apis.INIT_PRODUCER_ID, request).errorCode()));
    }

    /** An id that the coordinator does not know has no state. */
    @Override
    public CompletableFuture<TransactionState> describeTransaction() {
        return now(() -> {
            TransactionState transaction = viewer.call(
                            coordinator, Apis.DESCRIBE_TRANSACTIONS, new DescribeTransactionsRequest(List.of(id)))
                    .transactionStates()
                    .get(0);
            among(Set.of(ErrorCode.TRANSACTIONAL_ID_NOT_FOUND), transaction.errorCode());
            return transaction;
        });
    }

    @Override
    public CompletableFuture<List<ProducerState>> describeProducers(String topic, int partition) {
        return now(() -> viewer.image()
                .topic(topic)
                .map(known -> producersIn(known, partition))
                .orElse(List.of()));
    }

    private List<ProducerState> producersIn(Topic topic, int partition) {
        DescribeProducersRequest request = new DescribeProducersRequest(
                List.of(new DescribeProducersRequest.TopicRequest(topic.name(), List.of(partition))));
        PartitionResponse answer = viewer.call(viewer.leaderOf(topic, partition), Apis.DESCRIBE_PRODUCERS, request)
                .topics()
                .get(0)
                .partitions()
                .get(0);
        ProblemException.check(answer.errorCode(), answer.errorMessage());
        return answer.activeProducers();
    }

    private static ErrorCode among(Set<ErrorCode> expected, short code) {
        if (!expected.contains(ErrorCode.of(code))) {
            ProblemException.check(code, null);
        }
        return ErrorCode.of(code);
    }

    private static <T> CompletableFuture<T> now(Supplier<T> call) {
        return CompletableFuture.supplyAsync(call, Runnable::run);
    }
}
