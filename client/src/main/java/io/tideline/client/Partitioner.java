package io.tideline.client;

import org.jspecify.annotations.Nullable;

/**
 * Chooses the partition of each record that names none. It may be called on any thread, and must not block.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
@FunctionalInterface
public interface Partitioner<K, V> {
    /** A number from 0 to {@code partitionCount - 1}. Any other, or an exception, fails the record. */
    int partition(String topic, @Nullable K key, @Nullable V value, int partitionCount);
}
