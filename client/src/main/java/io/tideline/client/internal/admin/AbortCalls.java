package io.tideline.client.internal.admin;

import io.tideline.client.TopicPartition;
import io.tideline.client.internal.ClientErrors;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeProducersResponse.ProducerState;
import io.tideline.protocol.message.DescribeTransactionsRequest;
import io.tideline.protocol.message.DescribeTransactionsResponse.TransactionState;
import io.tideline.protocol.message.EndTxnRequest;
import io.tideline.protocol.message.InitProducerIdRequest;
import io.tideline.protocol.transaction.TransactionAbort;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.Message;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Sends the requests that abort the transaction of one id, and retries each by itself. Safe for any thread. */
public final class AbortCalls implements TransactionAbort.Calls {
    private final AdminCalls calls;
    private final String id;
    private final String task;

    public AbortCalls(AdminCalls calls, String id, String task) {
        this.calls = calls;
        this.id = id;
        this.task = task;
    }

    @Override
    public CompletableFuture<ErrorCode> endTxn(EndTxnRequest request, Set<ErrorCode> expected) {
        return ask(task, Apis.END_TXN, request, response -> among(expected, response.errorCode(), task));
    }

    @Override
    public CompletableFuture<ErrorCode> initProducerId(InitProducerIdRequest request, Set<ErrorCode> expected) {
        String fencing = "fence the producer of '" + id + "'";
        return ask(fencing, Apis.INIT_PRODUCER_ID, request, response -> among(expected, response.errorCode(), fencing));
    }

    @Override
    public CompletableFuture<TransactionState> describeTransaction() {
        return ask(task, Apis.DESCRIBE_TRANSACTIONS, new DescribeTransactionsRequest(List.of(id)), response -> {
            TransactionState found = response.transactionStates().get(0);
            ClientErrors.check(found.errorCode(), null, task);
            return found;
        });
    }

    @Override
    public CompletableFuture<List<ProducerState>> describeProducers(String topic, int partition) {
        return calls.run(
                task, () -> new PartitionTransactions(calls).producersIn(new TopicPartition(topic, partition)));
    }

    private <RequestT extends Message, ResponseT extends Message, T> CompletableFuture<T> ask(
            String step, Api<RequestT, ResponseT> api, RequestT request, Function<ResponseT, T> read) {
        return calls.run(step, () -> calls.coordinatorOfTransactions(id).call(api, request, read));
    }

    private static ErrorCode among(Set<ErrorCode> expected, short code, String step) {
        if (!expected.contains(ErrorCode.of(code))) {
            ClientErrors.check(code, null, step);
        }
        return ErrorCode.of(code);
    }
}
