package io.tideline.client;

/**
 * With {@link OffsetReset#FAIL}, a consumer has nowhere to read a partition from: nothing is committed, or its offset
 * has been deleted or truncated away. Polls throw this until the consumer seeks.
 */
public final class NoPositionException extends TidelineException {
    private static final long serialVersionUID = 1L;

    private final String topic;
    private final int partition;

    /** A failure for this partition. {@code reason} is a clause, which goes into the message. */
    public NoPositionException(TopicPartition where, String reason) {
        super("Cannot read %s: %s. Seek to say where to go on.".formatted(where, reason));
        this.topic = where.topic();
        this.partition = where.partition();
    }

    /** The partition to seek in. */
    public TopicPartition topicPartition() {
        return new TopicPartition(topic, partition);
    }
}
