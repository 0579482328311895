package io.tideline.client;

import java.util.Collection;

/** The cluster has no such topic, or the topic no such partition. The message suggests a near name if there is one. */
public final class UnknownTopicException extends TidelineException {
    private static final long serialVersionUID = 1L;

    private final String topic;

    UnknownTopicException(String topic, String message) {
        super(message);
        this.topic = topic;
    }

    UnknownTopicException(String topic, Collection<String> existing) {
        this(topic, Options.noSuch("topic", topic, existing));
    }

    UnknownTopicException(TopicPartition partition, int partitionCount) {
        this(
                partition.topic(),
                "Topic '%s' has no partition %s: its last is %s."
                        .formatted(partition.topic(), partition.partition(), partitionCount - 1));
    }

    /** The name that was asked for. */
    public String topic() {
        return topic;
    }
}
