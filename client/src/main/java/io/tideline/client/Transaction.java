package io.tideline.client;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Records that take effect together or not at all. It lasts as long as the call that it is handed to, during which any
 * thread may use it.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface Transaction<K, V> {
    /**
     * Like {@link Producer#send(OutgoingRecord)}. The future need not be looked at, since a record that fails aborts the
     * transaction, and its success does not mean that the transaction will commit.
     *
     * @throws IllegalStateException if the transaction is over
     */
    CompletableFuture<Receipt> send(OutgoingRecord<K, V> record);

    /** Sends a record with no headers. */
    default CompletableFuture<Receipt> send(String topic, @Nullable K key, @Nullable V value) {
        return send(OutgoingRecord.of(topic, key, value));
    }

    /** Sends a record with no key. */
    default CompletableFuture<Receipt> send(String topic, V value) {
        return send(topic, null, value);
    }

    /** The same transaction, for records of other types. */
    default <KeyT, ValueT> Transaction<KeyT, ValueT> using(Serializer<KeyT> keys, Serializer<ValueT> values) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement using.");
    }
}
