package io.tideline.client;

import io.tideline.protocol.ArgumentChecks;
import io.tideline.protocol.record.RecordBatch;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A record to send. It is immutable: each {@code with} method returns a copy.
 *
 * @param <K> the type of the key
 * @param <V> the type of the value
 */
public final class OutgoingRecord<K, V> {
    private final String topic;
    private final @Nullable K key;
    private final @Nullable V value;
    private final List<Header> headers;
    private final @Nullable Integer partition;
    private final @Nullable Instant timestamp;

    private OutgoingRecord(
            String topic,
            @Nullable K key,
            @Nullable V value,
            List<Header> headers,
            @Nullable Integer partition,
            @Nullable Instant timestamp) {
        this.topic = Objects.requireNonNull(topic, "topic");
        this.key = key;
        this.value = value;
        this.headers = headers;
        this.partition = partition;
        this.timestamp = timestamp;
    }

    /** In a compacted topic, a null value deletes its key. */
    public static <K, V> OutgoingRecord<K, V> of(String topic, @Nullable K key, @Nullable V value) {
        return new OutgoingRecord<>(topic, key, value, List.of(), null, null);
    }

    /** Names the partition, whatever the key or the partitioner say. */
    public OutgoingRecord<K, V> withPartition(int number) {
        return new OutgoingRecord<>(
                topic, key, value, headers, new TopicPartition(topic, number).partition(), timestamp);
    }

    /** Replaces the time of sending. It is kept to the millisecond, and cannot be before 1970. */
    public OutgoingRecord<K, V> withTimestamp(Instant time) {
        ArgumentChecks.epochMillis(time);
        return new OutgoingRecord<>(topic, key, value, headers, partition, time);
    }

    /** Sends it with no time, which readers see as -1 ms. This is for copies of records that have none. */
    public OutgoingRecord<K, V> withoutTimestamp() {
        return new OutgoingRecord<>(
                topic, key, value, headers, partition, Instant.ofEpochMilli(RecordBatch.NO_TIMESTAMP));
    }

    /** Adds a header after those that the record has. */
    public OutgoingRecord<K, V> withHeader(Header header) {
        return withHeaders(List.of(header));
    }

    /** Adds these headers, say those of a received record, after those that the record has. */
    public OutgoingRecord<K, V> withHeaders(List<Header> added) {
        List<Header> more = Stream.concat(headers.stream(), added.stream()).toList();
        return new OutgoingRecord<>(topic, key, value, more, partition, timestamp);
    }

    /** Drops every header of this name. */
    public OutgoingRecord<K, V> withoutHeader(String name) {
        List<Header> rest =
                headers.stream().filter(header -> !header.name().equals(name)).toList();
        return new OutgoingRecord<>(topic, key, value, rest, partition, timestamp);
    }

    /** The topic's name. */
    public String topic() {
        return topic;
    }

    /** The key, or null. */
    public @Nullable K key() {
        return key;
    }

    /** The value, or null. */
    public @Nullable V value() {
        return value;
    }

    /** The headers, in order. */
    public List<Header> headers() {
        return headers;
    }

    /** The last header of this name. */
    public Optional<Header> header(String name) {
        return Header.last(headers, name);
    }

    /** All headers of this name, in order. */
    public List<Header> headersNamed(String name) {
        return Header.named(headers, name);
    }

    /** The partition, if one is named. */
    public OptionalInt partition() {
        return partition == null ? OptionalInt.empty() : OptionalInt.of(partition);
    }

    /** The timestamp, if one is set. */
    public Optional<Instant> timestamp() {
        return Optional.ofNullable(timestamp);
    }
}
