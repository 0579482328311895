package io.tideline.client.internal.producer;

import io.tideline.client.RefusedException;
import io.tideline.client.TransactionException;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.ClientLoop;
import io.tideline.client.internal.ProducerIdentity;
import io.tideline.client.internal.TransactionIdentity;
import io.tideline.client.internal.network.ConnectionPool;
import io.tideline.client.internal.network.CoordinatorClient;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.EndTxnRequest;
import io.tideline.protocol.message.InitProducerIdRequest;
import io.tideline.protocol.record.RecordBatch;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Sends a transactional producer's InitProducerId and EndTxn requests. Each transaction has an epoch of its own
 * (KIP-890), so the coordinator hears of partitions from their leaders, and nothing that is late can join the next one.
 * Owned by the loop.
 */
final class TransactionManager {

    private static final ProducerIdentity NONE = new ProducerIdentity(RecordBatch.NO_PRODUCER_ID, (short) -1);

    private final ClientLoop loop;
    private final CoordinatorClient coordinator;
    private final String id;
    private final Duration transactionTimeout;
    private ProducerIdentity producer = NONE;

    /** False until the coordinator has been asked, and after an end that it did not confirm. */
    private boolean isCurrent;

    TransactionManager(ClientLoop loop, ConnectionPool nodes, String id, Duration transactionTimeout) {
        this.loop = loop;
        this.coordinator = CoordinatorClient.ofTransactions(id, nodes);
        this.id = id;
        this.transactionTimeout = transactionTimeout;
    }

    /** The first fences any other producer with this id, and settles what that has left open. */
    CompletableFuture<TransactionIdentity> begin() {
        if (isCurrent) {
            return CompletableFuture.completedFuture(new TransactionIdentity(id, producer));
        }
        String task = "start transactional id '" + id + "'";
        InitProducerIdRequest request =
                new InitProducerIdRequest(id, (int) transactionTimeout.toMillis(), producer.id(), producer.epoch());
        return loop.retry(
                        task,
                        coordinator.usualLimit(),
                        () -> coordinator.call(Apis.INIT_PRODUCER_ID, request, response -> {
                            ClientErrors.check(response.errorCode(), null, task);
                            if (!coordinator.versions().hasEpochPerTransaction()) {
                                throw ClientErrors.refusal(
                                        ErrorCode.UNSUPPORTED_VERSION,
                                        "This client's transactions need the cluster's feature transaction.version at 2, as it is from Kafka 4.0 on.");
                            }
                            return new ProducerIdentity(response.producerId(), response.producerEpoch());
                        }))
                .thenApply(granted -> {
                    take(granted);
                    return new TransactionIdentity(id, producer);
                });
    }

    /** Fails with a {@link TransactionException}. */
    CompletableFuture<Void> end(boolean commits) {
        isCurrent = false;
        String task = (commits ? "commit" : "abort") + " the transaction of '" + id + "'";
        EndTxnRequest request = new EndTxnRequest(id, producer.id(), producer.epoch(), commits);
        AtomicInteger attempts = new AtomicInteger();
        return loop.retry(task, coordinator.usualLimit(), () -> {
                    attempts.incrementAndGet();
                    return coordinator.call(Apis.END_TXN, request, response -> {
                        ClientErrors.check(response.errorCode(), null, task);
                        return new ProducerIdentity(response.producerId(), response.producerEpoch());
                    });
                })
                .thenAccept(this::take)
                .exceptionally(failure -> {
                    Throwable cause = ClientErrors.causeOf(failure);
                    // After a retry, only an error that shows an abort rules out that an earlier attempt committed.
                    boolean refused = cause instanceof RefusedException refusal
                            && ClientErrors.codeOf(refusal) != ErrorCode.UNKNOWN_SERVER_ERROR
                            && (attempts.get() == 1
                                    || ClientErrors.codeOf(refusal) == ErrorCode.INVALID_TXN_STATE
                                    || ClientErrors.codeOf(refusal) == ErrorCode.INVALID_PRODUCER_EPOCH);
                    throw new TransactionException(
                            commits && !refused
                                    ? TransactionException.Outcome.UNKNOWN
                                    : TransactionException.Outcome.ABORTED,
                            cause);
                });
    }

    private void take(ProducerIdentity next) {
        producer = next;
        isCurrent = true;
    }
}
