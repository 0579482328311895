package io.tideline.client;

/**
 * Processes one record.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 * @param <E> the checked exception that it throws, if any
 */
@FunctionalInterface
public interface RecordHandler<K, V, E extends Exception> {
    /** Does the work. */
    void handle(ReceivedRecord<K, V> record) throws E;
}
