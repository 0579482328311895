package io.tideline.client.internal.producer;

import io.tideline.client.Consumer;
import io.tideline.client.OutgoingRecord;
import io.tideline.client.Receipt;
import io.tideline.client.ReceivedRecord;
import io.tideline.client.Serializer;
import io.tideline.client.TidelineException;
import io.tideline.client.Transaction;
import io.tideline.client.TransactionBody;
import io.tideline.client.TransactionException;
import io.tideline.client.TransactionStep;
import io.tideline.client.TransactionalProducer;
import io.tideline.client.internal.ClientComponent;
import io.tideline.client.internal.ClientContext;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.TransactionIdentity;
import io.tideline.client.internal.consumer.PollingConsumer;
import io.tideline.client.internal.consumer.TransactionalPoll;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Runs transactions on its callers' threads, over a producer that is given the id and epoch of each. */
public final class TransactionRunner<K, V> implements TransactionalProducer<K, V>, ClientComponent {
    private final ClientContext context;
    private final BatchingProducer<K, V> producer;
    private final TransactionManager control;
    private final ReentrantLock turn = new ReentrantLock();
    private boolean closed;

    public TransactionRunner(
            ClientContext context, BatchingProducer<K, V> producer, String id, Duration transactionTimeout) {
        this.context = context;
        this.producer = producer;
        this.control = new TransactionManager(producer.loop(), producer.sender().nodes(), id, transactionTimeout);
    }

    @Override
    public void transact(java.util.function.Consumer<Transaction<K, V>> body) {
        transactChecked(body::accept);
    }

    @Override
    public <E extends Exception> void transactChecked(TransactionBody<K, V, E> body) throws E {
        requireOutside();
        turn.lock();
        try {
            run(begin(), body, null);
        } finally {
            turn.unlock();
        }
    }

    @Override
    public <InKeyT, InValueT> int process(
            Consumer<InKeyT, InValueT> consumer,
            Duration timeout,
            BiConsumer<ReceivedRecord<InKeyT, InValueT>, Transaction<K, V>> step) {
        return processChecked(consumer, timeout, step::accept);
    }

    @Override
    public <InKeyT, InValueT, E extends Exception> int processBatch(
            Consumer<InKeyT, InValueT> consumer,
            Duration timeout,
            TransactionStep<List<ReceivedRecord<InKeyT, InValueT>>, K, V, E> step)
            throws E {
        if (!(consumer instanceof PollingConsumer<InKeyT, InValueT> source) || !source.suitsTransactions()) {
            throw new IllegalArgumentException(
                    "The consumer needs a group, manualCommit() and Isolation.COMMITTED, so that only transactions commit its offsets, and only of what stays.");
        }
        if (!source.belongsTo(this)) {
            throw new IllegalArgumentException(
                    "Another transactional producer already processes this consumer's records.");
        }
        requireOutside();
        turn.lock();
        try {
            // Before the poll, which waits for offsets that a predecessor with this id has left in an open transaction.
            TransactionIdentity identity = begin();
            List<ReceivedRecord<InKeyT, InValueT>> records = source.poll(timeout);
            if (records.isEmpty()) {
                return 0;
            }
            TransactionalPoll polled = source.transactionalPollOf(records);
            boolean committed = false;
            boolean perhaps = false;
            try {
                run(identity, transaction -> step.run(Collections.unmodifiableList(records), transaction), polled);
                committed = true;
                return records.size();
            } catch (TransactionException e) {
                perhaps = e.outcome() == TransactionException.Outcome.UNKNOWN;
                throw e;
            } finally {
                if (!committed) {
                    polled.rewind(perhaps);
                }
            }
        } finally {
            turn.unlock();
        }
    }

    @Override
    public void close() {
        requireOutside();
        turn.lock();
        try {
            closed = true;
            producer.close(Duration.ZERO);
            context.onClosed().accept(this);
        } finally {
            turn.unlock();
        }
    }

    @Override
    public int bufferedBytes() {
        return producer.bufferedBytes();
    }

    private TransactionIdentity begin() {
        if (closed) {
            throw new IllegalStateException("This producer has been closed.");
        }
        try {
            return producer.loop()
                    .submit(() -> producer.sender()
                            .reachCluster()
                            .thenCompose(reached -> control.begin())
                            .thenApply(identity -> {
                                producer.sender().useProducerIdentity(identity.producer());
                                return identity;
                            }))
                    .join();
        } catch (CompletionException e) {
            throw new TransactionException(TransactionException.Outcome.ABORTED, ClientErrors.causeOf(e));
        }
    }

    private <E extends Exception> void run(
            TransactionIdentity identity, TransactionBody<K, V, E> body, @Nullable TransactionalPoll polled) throws E {
        Scope scope = new Scope();
        try {
            try {
                body.run(new TypedScope<>(scope, producer.serializers()));
            } finally {
                scope.end();
            }
        } catch (Throwable e) {
            abort().ifPresent(e::addSuppressed);
            throw e;
        }
        try {
            producer.flush();
            if (polled != null) {
                polled.commit(identity).join();
            }
        } catch (TidelineException | CompletionException e) {
            // The abort finds out whether the cause was a successor.
            throw abort().filter(TransactionException::isFenced)
                    .orElseGet(() ->
                            new TransactionException(TransactionException.Outcome.ABORTED, ClientErrors.causeOf(e)));
        }
        if (scope.wasUsed() || polled != null) {
            Optional<TransactionException> failure = end(true);
            if (failure.isPresent()) {
                throw failure.get();
            }
        }
    }

    private Optional<TransactionException> abort() {
        producer.discard();
        return end(false);
    }

    private Optional<TransactionException> end(boolean commits) {
        try {
            producer.loop().submit(() -> control.end(commits)).join();
            return Optional.empty();
        } catch (CompletionException e) {
            TransactionException failure = (TransactionException) ClientErrors.causeOf(e);
            // A new one, for the caller's stack.
            return Optional.of(new TransactionException(failure.outcome(), Objects.requireNonNull(failure.getCause())));
        }
    }

    private void requireOutside() {
        if (turn.isHeldByCurrentThread() || producer.loop().isCurrent()) {
            throw new IllegalStateException(
                    "A transaction's body and its callbacks can neither begin another nor close the producer.");
        }
    }

    /** Its monitor makes each send wholly precede the end, so that no record slips into the next transaction. */
    private final class Scope {
        private boolean used;
        private boolean ended;

        <KeyT, ValueT> CompletableFuture<Receipt> send(
                OutgoingRecord<KeyT, ValueT> record, Serializers<KeyT, ValueT> serializers) {
            if (producer.loop().isCurrent()) {
                throw new IllegalStateException(
                        "A callback cannot add to a transaction, which may be committing by then.");
            }
            synchronized (this) {
                if (ended) {
                    throw new IllegalStateException(
                            "This transaction is over: it lasts only as long as the call that it was handed to.");
                }
                used = true;
                return producer.send(record, serializers);
            }
        }

        synchronized void end() {
            ended = true;
        }

        synchronized boolean wasUsed() {
            return used;
        }
    }

    /** A transaction as it is seen for one type of record. */
    private final class TypedScope<KeyT, ValueT> implements Transaction<KeyT, ValueT> {
        private final Scope scope;
        private final Serializers<KeyT, ValueT> serializers;

        TypedScope(Scope scope, Serializers<KeyT, ValueT> serializers) {
            this.scope = scope;
            this.serializers = serializers;
        }

        @Override
        public CompletableFuture<Receipt> send(OutgoingRecord<KeyT, ValueT> record) {
            return scope.send(record, serializers);
        }

        @Override
        public <OtherKeyT, OtherValueT> Transaction<OtherKeyT, OtherValueT> using(
                Serializer<OtherKeyT> keys, Serializer<OtherValueT> values) {
            return new TypedScope<>(scope, new Serializers<>(keys, values));
        }
    }
}
