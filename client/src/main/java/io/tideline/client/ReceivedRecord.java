package io.tideline.client;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A record that was read.
 *
 * @param <K> the type of the key
 * @param <V> the type of the value
 * @param topicPartition its partition
 * @param offset its place there
 * @param timestampMillis its timestamp, or -1 if it has none
 * @param key null if it has none
 * @param value null if it has none, which in a compacted topic deletes the key
 * @param headers in the order sent
 */
public record ReceivedRecord<K, V>(
        TopicPartition topicPartition,
        long offset,
        long timestampMillis,
        @Nullable K key,
        @Nullable V value,
        List<Header> headers) {
    /** The topic's name. */
    public String topic() {
        return topicPartition.topic();
    }

    /** The partition's number. */
    public int partition() {
        return topicPartition.partition();
    }

    /** The timestamp as an instant. */
    public Instant timestamp() {
        return Instant.ofEpochMilli(timestampMillis);
    }

    /** The last header of this name. */
    public Optional<Header> header(String name) {
        return Header.last(headers, name);
    }

    /** All headers of this name, in order. */
    public List<Header> headersNamed(String name) {
        return Header.named(headers, name);
    }
}
