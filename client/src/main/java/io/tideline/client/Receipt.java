package io.tideline.client;

import java.time.Instant;

/**
 * Where a record was written.
 *
 * @param topicPartition its partition
 * @param offset its place there, or -1 with {@link Acks#NONE}
 * @param timestampMillis its timestamp, which is the leader's where the topic says so
 */
public record Receipt(TopicPartition topicPartition, long offset, long timestampMillis) {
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
}
