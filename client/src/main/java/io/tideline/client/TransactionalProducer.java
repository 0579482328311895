package io.tideline.client;

import java.time.Duration;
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

    /**
     * Polls once, hands each record to {@code step}, and commits what that sends together with the consumer's offsets.
     * After any exception the consumer is back in front of what was not committed, so it is right to call this again.
     *
     * @param consumer one with a group and {@link ConsumerBuilder#manualCommit()}, which nothing else polls or commits
     * @return how many records were processed
     * @throws TransactionException if the transaction did not commit, or may not have
     */
    <InKeyT, InValueT> int process(
            Consumer<InKeyT, InValueT> consumer,
            Duration timeout,
            BiConsumer<ReceivedRecord<InKeyT, InValueT>, Transaction<K, V>> step);

    /** Waits for a transaction that another thread has under way. */
    @Override
    void close();
}
