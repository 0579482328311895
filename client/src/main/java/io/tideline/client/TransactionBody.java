package io.tideline.client;

/**
 * What a transaction does.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 * @param <E> the checked exception that it throws, if any
 */
@FunctionalInterface
public interface TransactionBody<K, V, E extends Exception> {
    /** The transaction commits if this returns, and aborts if it throws. */
    void run(Transaction<K, V> transaction) throws E;
}
