package io.tideline.client;

import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Writes in transactions, one at a time. There is no begin, commit or abort to forget: a transaction is a call, which
 * commits when its body returns and aborts when that throws.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface TransactionalProducer<K, V> extends AutoCloseable {
    /**
     * Returns once the transaction is committed. What {@code body} throws is thrown on, after the abort.
     *
     * @throws TransactionException if it did not commit, or may not have
     */
    void transact(java.util.function.Consumer<Transaction<K, V>> body);

    /** As {@link #transact}, for a body that throws a checked exception. */
    default <E extends Exception> void transactChecked(TransactionBody<K, V, E> body) throws E {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement transactChecked.");
    }

    /**
     * Polls once, hands each record to {@code step}, and commits what that sends together with the consumer's offsets.
     * After any exception the consumer is back in front of what was not committed, so it is right to call this again.
     *
     * @param consumer one with a group and {@link ConsumerBuilder#manualCommit()}, which nothing else polls or commits.
     *     It cannot pass to another producer.
     * @return how many records were processed
     * @throws TransactionException if the transaction did not commit, or may not have
     */
    <InKeyT, InValueT> int process(
            Consumer<InKeyT, InValueT> consumer,
            Duration timeout,
            BiConsumer<ReceivedRecord<InKeyT, InValueT>, Transaction<K, V>> step);

    /** As {@link #process}, for a step that throws a checked exception. */
    default <InKeyT, InValueT, E extends Exception> int processChecked(
            Consumer<InKeyT, InValueT> consumer,
            Duration timeout,
            TransactionStep<ReceivedRecord<InKeyT, InValueT>, K, V, E> step)
            throws E {
        return processBatch(consumer, timeout, (records, transaction) -> {
            for (ReceivedRecord<InKeyT, InValueT> record : records) {
                consumer.trace(record, traced -> step.run(traced, transaction));
            }
        });
    }

    /**
     * As {@link #process}, but hands {@code step} all records of the poll at once, in a list that cannot be changed. It is
     * not called if there are none, and may throw a checked exception.
     */
    default <InKeyT, InValueT, E extends Exception> int processBatch(
            Consumer<InKeyT, InValueT> consumer,
            Duration timeout,
            TransactionStep<List<ReceivedRecord<InKeyT, InValueT>>, K, V, E> step)
            throws E {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement processBatch.");
    }

    /** Waits for a transaction that another thread has under way. */
    @Override
    void close();
}
