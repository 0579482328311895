package io.tideline.client;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Runs transactions on its users' threads, over a producer that is told what to sign each with. */
final class ScopedProducer<K, V> implements TransactionalProducer<K, V>, Part {
    private final Tideline tideline;
    private final BatchingProducer<K, V> producer;
    private final TransactionControl control;
    private final ReentrantLock turn = new ReentrantLock();
    private boolean closed;

    ScopedProducer(Tideline tideline, BatchingProducer<K, V> producer, String id, Duration transactionTimeout) {
        this.tideline = tideline;
        this.producer = producer;
        this.control = new TransactionControl(producer.loop(), producer.sender().nodes(), id, transactionTimeout);
    }

    @Override
    public void transact(java.util.function.Consumer<Transaction<K, V>> body) {
        inTurn(() -> run(begin(), body, null));
    }

    @Override
    public <InKeyT, InValueT> int process(
            Consumer<InKeyT, InValueT> consumer,
            Duration timeout,
            BiConsumer<ReceivedRecord<InKeyT, InValueT>, Transaction<K, V>> step) {
        if (!(consumer instanceof PollingConsumer<InKeyT, InValueT> source) || !source.suitsTransactions()) {
            throw new IllegalArgumentException(
                    "The consumer needs a group, manualCommit() and Isolation.COMMITTED, so that only transactions commit its offsets, and only of what stays.");
        }
        if (!source.belongsTo(this)) {
            throw new IllegalArgumentException(
                    "Another transactional producer already processes this consumer's records.");
        }
        AtomicInteger count = new AtomicInteger();
        inTurn(() -> {
            // Before the poll, which waits for offsets that a predecessor with this id has left in an open transaction.
            TransactionControl.Signature signature = begin();
            List<ReceivedRecord<InKeyT, InValueT>> records = source.poll(timeout);
            if (records.isEmpty()) {
                return;
            }
            Intake intake = source.intakeOf(records);
            boolean committed = false;
            boolean perhaps = false;
            try {
                run(signature, transaction -> records.forEach(record -> step.accept(record, transaction)), intake);
                committed = true;
                count.set(records.size());
            } catch (TransactionException e) {
                perhaps = e.outcome() == TransactionException.Outcome.UNKNOWN;
                throw e;
            } finally {
                if (!committed) {
                    intake.rewind(perhaps);
                }
            }
        });
        return count.get();
    }

    @Override
    public void close() {
        requireOutside();
        turn.lock();
        try {
            closed = true;
            producer.close(Duration.ZERO);
            tideline.forget(this);
        } finally {
            turn.unlock();
        }
    }

    @Override
    public int bufferedBytes() {
        return producer.bufferedBytes();
    }

    private void inTurn(Runnable work) {
        requireOutside();
        turn.lock();
        try {
            if (closed) {
                throw new IllegalStateException("This producer has been closed.");
            }
            work.run();
        } finally {
            turn.unlock();
        }
    }

    private TransactionControl.Signature begin() {
        try {
            return producer.loop()
                    .submit(() -> producer.sender()
                            .reachCluster()
                            .thenCompose(reached -> control.begin())
                            .thenApply(signature -> {
                                producer.sender().signWith(signature.producer());
                                return signature;
                            }))
                    .join();
        } catch (CompletionException e) {
            throw new TransactionException(TransactionException.Outcome.ABORTED, Loop.causeOf(e));
        }
    }

    private void run(
            TransactionControl.Signature signature,
            java.util.function.Consumer<Transaction<K, V>> body,
            @Nullable Intake intake) {
        Scope scope = new Scope();
        try {
            try {
                body.accept(scope);
            } finally {
                scope.end();
            }
        } catch (Throwable e) {
            // Also a checked one, which other languages on the JVM throw freely.
            abort().ifPresent(e::addSuppressed);
            throw e;
        }
        try {
            producer.flush();
            if (intake != null) {
                intake.commit(signature).join();
            }
        } catch (TidelineException | CompletionException e) {
            // The abort finds out whether the cause was a successor.
            throw abort().filter(TransactionException::isFenced)
                    .orElseGet(() -> new TransactionException(TransactionException.Outcome.ABORTED, Loop.causeOf(e)));
        }
        if (scope.wasUsed() || intake != null) {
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
            TransactionException failure = (TransactionException) Loop.causeOf(e);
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
    private final class Scope implements Transaction<K, V> {
        private boolean used;
        private boolean ended;

        @Override
        public CompletableFuture<Receipt> send(OutgoingRecord<K, V> record) {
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
                return producer.send(record);
            }
        }

        synchronized void end() {
            ended = true;
        }

        synchronized boolean wasUsed() {
            return used;
        }
    }
}
