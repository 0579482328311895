package io.tideline.client;

import io.tideline.protocol.message.DescribeTransactionsRequest;
import io.tideline.protocol.message.ListTransactionsRequest;
import io.tideline.protocol.message.ListTransactionsResponse;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Transactional ids. An unknown one is a {@link RefusedException} named {@code TRANSACTIONAL_ID_NOT_FOUND}. */
public final class TransactionAdmin {
    /**
     * An id in a list.
     *
     * @param id the transactional id
     * @param state of its latest transaction, as Kafka names it: {@code Ongoing}, {@code CompleteCommit} and so on
     * @param producerId under which its records are written
     */
    public record Listing(String id, String state, long producerId) {}

    /**
     * An id as its coordinator sees it.
     *
     * @param id the transactional id
     * @param state as in a {@link Listing}
     * @param coordinator that node's id
     * @param producerId under which its records are written
     * @param epoch the producer's
     * @param timeout after which a transaction is aborted
     * @param started when its latest transaction was, if it has had one
     * @param partitions those of a transaction that has not ended, in order
     */
    public record Description(
            String id,
            String state,
            int coordinator,
            long producerId,
            int epoch,
            Duration timeout,
            Optional<Instant> started,
            List<TopicPartition> partitions) {}

    private final AdminCalls calls;

    TransactionAdmin(AdminCalls calls) {
        this.calls = calls;
    }

    /** All of them, by id. */
    public CompletableFuture<List<Listing>> list() {
        return calls.run("list the transactions", this::listOnce);
    }

    /** One of them. */
    public CompletableFuture<Description> describe(String id) {
        String task = "describe transactional id '" + id + "'";
        return calls.run(task, () -> {
            Coordinator coordinator = calls.coordinatorOfTransactions(id);
            return coordinator
                    .call(
                            Apis.DESCRIBE_TRANSACTIONS,
                            new DescribeTransactionsRequest(List.of(id)),
                            response -> response.transactionStates().get(0))
                    .thenCompose(found -> {
                        if (found.errorCode() == ErrorCode.TRANSACTIONAL_ID_NOT_FOUND.code()) {
                            return listOnce().thenApply(all -> {
                                throw new RefusedException(
                                        ErrorCode.TRANSACTIONAL_ID_NOT_FOUND,
                                        Options.noSuch(
                                                "transactional id",
                                                id,
                                                all.stream().map(Listing::id).toList()));
                            });
                        }
                        RefusedException.check(found.errorCode(), null, task);
                        return CompletableFuture.completedFuture(new Description(
                                id,
                                found.transactionState(),
                                coordinator.nodeId(),
                                found.producerId(),
                                found.producerEpoch(),
                                Duration.ofMillis(found.transactionTimeoutMs()),
                                Optional.of(found.transactionStartTimeMs())
                                        .filter(millis -> millis >= 0)
                                        .map(Instant::ofEpochMilli),
                                found.topics().stream()
                                        .flatMap(topic -> topic.partitions().stream()
                                                .map(index -> new TopicPartition(topic.topic(), index)))
                                        .sorted()
                                        .toList()));
                    });
        });
    }

    private CompletableFuture<List<Listing>> listOnce() {
        return calls.askAll(
                        Apis.LIST_TRANSACTIONS,
                        ListTransactionsRequest.builder().build())
                .thenApply(responses -> {
                    Map<String, Listing> byId = new TreeMap<>();
                    for (ListTransactionsResponse response : responses) {
                        RefusedException.check(response.errorCode(), null, "list the transactions");
                        response.transactionStates()
                                .forEach(one -> byId.put(
                                        one.transactionalId(),
                                        new Listing(one.transactionalId(), one.transactionState(), one.producerId())));
                    }
                    return List.copyOf(byId.values());
                });
    }
}
