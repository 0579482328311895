package io.tideline.client;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A record could not be deserialized, or its batch is damaged. The consumer stays in front of it, and tries again on
 * later polls until it is told to {@link Consumer#skip} it.
 */
public final class UnreadableRecordException extends TidelineException {
    private static final long serialVersionUID = 1L;

    private final String topic;
    private final int partition;
    private final long offset;
    private final transient @Nullable ReceivedRecord<byte[], byte[]> raw;

    /** A failure for this record. {@code reason} is a clause, which goes into the message. */
    public UnreadableRecordException(
            TopicPartition where,
            long offset,
            @Nullable ReceivedRecord<byte[], byte[]> raw,
            String reason,
            @Nullable Throwable cause) {
        super("Cannot read the record at offset %s of %s: %s.".formatted(offset, where, reason), cause);
        this.topic = where.topic();
        this.partition = where.partition();
        this.offset = offset;
        this.raw = raw;
    }

    /** The record's partition. */
    public TopicPartition topicPartition() {
        return new TopicPartition(topic, partition);
    }

    /** The record's offset. */
    public long offset() {
        return offset;
    }

    /** The record as bytes, say for a topic of rejects. Empty if its batch is damaged. */
    public Optional<ReceivedRecord<byte[], byte[]>> raw() {
        return Optional.ofNullable(raw);
    }
}
