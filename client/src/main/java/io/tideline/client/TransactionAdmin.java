package io.tideline.client;

import io.tideline.client.internal.ByTopic;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.ClientLoop;
import io.tideline.client.internal.admin.AbortCalls;
import io.tideline.client.internal.admin.AdminCalls;
import io.tideline.client.internal.admin.PartitionTransactions;
import io.tideline.client.internal.admin.TransactionListing;
import io.tideline.client.internal.network.CoordinatorClient;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeProducersResponse.ProducerState;
import io.tideline.protocol.message.DescribeTransactionsRequest;
import io.tideline.protocol.message.DescribeTransactionsResponse;
import io.tideline.protocol.message.InitProducerIdRequest;
import io.tideline.protocol.message.InitProducerIdResponse;
import io.tideline.protocol.message.ListTransactionsResponse.TransactionState;
import io.tideline.protocol.transaction.TransactionAbort;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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
            List<TopicPartition> partitions) {
        /** Whether its transaction has not ended, and is due to get a marker in this partition. */
        public boolean includes(TopicPartition partition) {
            return !ENDED.contains(state) && partitions.contains(partition);
        }

        /**
         * Throws a {@link RefusedException} named {@code INVALID_TXN_STATE} unless its transaction is open and
         * undecided.
         */
        public void requireAbortable() {
            if (!state.equals(OPEN)) {
                throw notAbortable(
                        id,
                        switch (state) {
                            case COMMITTING -> "it is decided to commit, and ends once its partitions take the marker";
                            case COMMITTED -> "it has committed";
                            case "PrepareAbort", "PrepareEpochFence" -> "it is being aborted already";
                            case "CompleteAbort" -> "it has been aborted already";
                            default -> "none is open";
                        });
            }
        }
    }

    /**
     * A transaction as one of its partitions sees it.
     *
     * @param partition where it has records and no marker yet
     * @param producerId under which they are written
     * @param epoch the producer's
     * @param firstOffset at which readers of committed records wait
     */
    public record OpenTransaction(TopicPartition partition, long producerId, int epoch, long firstOffset) {
        /** Whether what that id's producer writes next to the partition would look like a part of this one. */
        public boolean sharesEpochWith(Description owner) {
            return owner.producerId() == producerId && owner.epoch() == epoch;
        }

        /**
         * Throws a {@link RefusedException} named {@code INVALID_TXN_STATE} if that id's coordinator will end this
         * transaction, or may have committed it.
         */
        public void requireAbandonedBy(Description owner) {
            // A commit leaves the epoch as it is, or with KIP-890 moves it on by one.
            boolean mayBeLatest = owner.epoch() == epoch || owner.epoch() == epoch + 1;
            if (owner.includes(partition)) {
                throw notAbortable(owner.id(), "its coordinator will end it, so " + partition + " needs no marker");
            } else if (mayBeLatest && Set.of(COMMITTING, COMMITTED).contains(owner.state())) {
                throw notAbortable(
                        owner.id(),
                        "it is decided to commit, and what is open in " + partition + " may be a part of it");
            }
        }
    }

    private static final String OPEN = "Ongoing";
    private static final String COMMITTING = "PrepareCommit";
    private static final String COMMITTED = "CompleteCommit";
    private static final Set<String> ENDED = Set.of("Empty", COMMITTED, "CompleteAbort", "Dead");

    /** After a transaction of this epoch, a coordinator lists the id under a new producer id while it writes the markers. */
    private static final int LAST_EPOCH = Short.MAX_VALUE - 1;

    private final AdminCalls calls;
    private final TransactionListing listing;
    private final PartitionTransactions leaders;

    TransactionAdmin(AdminCalls calls, AclAdmin acls) {
        this.calls = calls;
        this.listing = new TransactionListing(calls, acls::list);
        this.leaders = new PartitionTransactions(calls);
    }

    /** All of them, by id. */
    public CompletableFuture<List<Listing>> list() {
        return calls.run("list the transactions", this::listOnce);
    }

    /** One of them. */
    public CompletableFuture<Description> describe(String id) {
        String task = "describe transactional id '" + id + "'";
        return calls.run(task, () -> {
            CoordinatorClient coordinator = calls.coordinatorOfTransactions(id);
            return coordinator
                    .call(
                            Apis.DESCRIBE_TRANSACTIONS,
                            new DescribeTransactionsRequest(List.of(id)),
                            response -> response.transactionStates().get(0))
                    .thenCompose(found -> {
                        if (found.errorCode() == ErrorCode.TRANSACTIONAL_ID_NOT_FOUND.code()) {
                            return listOnce().thenApply(all -> {
                                throw ClientErrors.refusal(
                                        ErrorCode.TRANSACTIONAL_ID_NOT_FOUND,
                                        ClientErrors.noSuch(
                                                "transactional id",
                                                id,
                                                all.stream().map(Listing::id).toList()));
                            });
                        }
                        ClientErrors.check(found.errorCode(), null, task);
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

    /**
     * Has the coordinator abort, in all its partitions, the transaction that {@link #describe} has shown, and fences the
     * producer. It fails with a {@link RefusedException} named {@code INVALID_TXN_STATE} if that transaction is no longer
     * open, so a commit that has been decided stands. It also fails so, with the producer fenced, if the cluster cannot
     * show that the abort came before a commit; the message then says that the outcome is unknown.
     */
    public CompletableFuture<Void> abort(Description seen) {
        String task = "abort the transaction of '" + seen.id() + "'";
        return describe(seen.id())
                .thenCompose(now -> {
                    now.requireAbortable();
                    if (now.producerId() != seen.producerId()
                            || now.epoch() != seen.epoch()
                            || !now.started().equals(seen.started())) {
                        throw notAbortable(seen.id(), "it has ended meanwhile, and another is open");
                    }
                    return calls.run(task, calls::cluster)
                            .thenCompose(cluster -> new TransactionAbort(
                                            stateOf(now),
                                            cluster.from().versions().abortDialect(),
                                            new AbortCalls(calls, seen.id(), task))
                                    .run());
                })
                .thenAccept(outcome -> {
                    switch (outcome) {
                        case ABORTED -> {}
                        case ENDED_FIRST -> throw notAbortable(seen.id(), "it has ended meanwhile");
                        case UNKNOWN -> throw unknownOutcome(seen);
                    }
                });
    }

    /** The transactions that are open in a partition, the oldest first. */
    public CompletableFuture<List<OpenTransaction>> openIn(TopicPartition partition) {
        return calls.run(
                "list the producers of " + partition,
                () -> leaders.openIn(partition)
                        .thenApply(producers -> producers.stream()
                                .map(producer -> transactionOf(partition, producer))
                                .toList()));
    }

    /**
     * The id that has its producer, if any. Unless that {@link Description#includes includes} the partition, the
     * transaction hangs or has just ended. It fails unless every coordinator answers, and this user may describe every
     * transactional id, the cluster and the topic {@code __transaction_state}.
     */
    public CompletableFuture<Optional<Description>> ownerOf(OpenTransaction open) {
        return calls.run(
                        "find out whether a coordinator knows the transaction",
                        () -> listing.complete().thenApply(TransactionAdmin::listingsOf))
                .thenCompose(all -> ClientLoop.all(all.stream()
                        .filter(one -> one.producerId() == open.producerId()
                                || (open.epoch() >= LAST_EPOCH && one.state().equals(COMMITTING)))
                        .map(one -> describe(one.id()))
                        .toList()))
                .thenApply(candidates -> candidates.stream()
                        .filter(one -> one.includes(open.partition()))
                        .findAny()
                        .or(() -> candidates.stream()
                                .filter(one -> one.producerId() == open.producerId())
                                .findAny()));
    }

    /**
     * Writes an abort marker for a transaction that no coordinator will end, in that one partition. It fails with a
     * {@link RefusedException} named {@code INVALID_TXN_STATE} if {@link #ownerOf} finds one that will or may have
     * committed it, or if the transaction has ended. A producer that {@link OpenTransaction#sharesEpochWith shares its
     * epoch} is fenced first.
     */
    public CompletableFuture<Void> abortHanging(OpenTransaction open) {
        String task = "abort the transaction at offset %s of %s".formatted(open.firstOffset(), open.partition());
        return ownerOf(open)
                .thenCompose(owner -> {
                    owner.ifPresent(open::requireAbandonedBy);
                    // One that has just ended in the ordinary way must not cost its producer the id.
                    return openIn(open.partition())
                            .thenCompose(still -> owner.filter(id -> still.contains(open) && open.sharesEpochWith(id))
                                    .map(id -> fence(id, task))
                                    .orElseGet(() -> CompletableFuture.completedFuture(null)));
                })
                .thenCompose(fenced -> calls.run(
                        task,
                        () -> leaders.writeAbortMarker(
                                open.partition(),
                                producer -> transactionOf(open.partition(), producer)
                                        .equals(open),
                                task)));
    }

    /**
     * Fences the producer with InitProducerId, as a successor would. The coordinator answers once the markers of what
     * was open have been written.
     */
    private CompletableFuture<Void> fence(Description id, String task) {
        InitProducerIdRequest request = InitProducerIdRequest.builder()
                .transactionalId(id.id())
                .transactionTimeoutMs((int) id.timeout().toMillis())
                .build();
        return calls.run(
                task,
                () -> calls.coordinatorOfTransactions(id.id())
                        .call(Apis.INIT_PRODUCER_ID, request, InitProducerIdResponse::errorCode)
                        .thenAccept(error -> ClientErrors.check(error, null, task)));
    }

    private static DescribeTransactionsResponse.TransactionState stateOf(Description open) {
        return new DescribeTransactionsResponse.TransactionState(
                ErrorCode.NONE.code(),
                open.id(),
                open.state(),
                (int) open.timeout().toMillis(),
                open.started().map(Instant::toEpochMilli).orElse(-1L),
                open.producerId(),
                (short) open.epoch(),
                ByTopic.indexes(open.partitions(), DescribeTransactionsResponse.TopicData::new));
    }

    private static RefusedException unknownOutcome(Description seen) {
        return ClientErrors.refusal(
                ErrorCode.INVALID_TXN_STATE,
                ("The transaction of '%s' has ended and its producer is fenced, but its outcome is unknown: it may have"
                                + " committed just before the abort. Look for its records in %s with a reader of committed"
                                + " records, such as 'tideline consume', which shows them only if it committed.")
                        .formatted(
                                seen.id(),
                                seen.partitions().stream()
                                        .map(TopicPartition::topic)
                                        .distinct()
                                        .toList()));
    }

    private static RefusedException notAbortable(String id, String reason) {
        return ClientErrors.refusal(
                ErrorCode.INVALID_TXN_STATE, "Cannot abort the transaction of '%s': %s.".formatted(id, reason));
    }

    private CompletableFuture<List<Listing>> listOnce() {
        return listing.visible().thenApply(TransactionAdmin::listingsOf);
    }

    private static List<Listing> listingsOf(List<TransactionState> states) {
        return states.stream()
                .map(one -> new Listing(one.transactionalId(), one.transactionState(), one.producerId()))
                .toList();
    }

    private static OpenTransaction transactionOf(TopicPartition partition, ProducerState producer) {
        return new OpenTransaction(
                partition, producer.producerId(), producer.producerEpoch(), producer.currentTxnStartOffset());
    }
}
