package io.tideline.client;

/**
 * What a transaction does with what has been polled.
 *
 * @param <T> one record, or a list of them
 * @param <K> the type of the keys that it sends
 * @param <V> the type of the values that it sends
 * @param <E> the checked exception that it throws, if any
 */
@FunctionalInterface
public interface TransactionStep<T, K, V, E extends Exception> {
    /** The transaction aborts if this throws. */
    void run(T input, Transaction<K, V> transaction) throws E;
}
