package io.tideline.client;

import java.util.Comparator;
import java.util.Objects;

/**
 * One partition of a topic.
 *
 * @param topic the topic's name
 * @param partition the partition's number, counted from 0
 */
public record TopicPartition(String topic, int partition) implements Comparable<TopicPartition> {
    private static final Comparator<TopicPartition> ORDER =
            Comparator.comparing(TopicPartition::topic).thenComparingInt(TopicPartition::partition);

    /** Refuses a negative number. */
    public TopicPartition {
        Objects.requireNonNull(topic, "topic");
        if (partition < 0) {
            throw new IllegalArgumentException(
                    "Partitions are counted from 0, so there is no partition " + partition + ".");
        }
    }

    @Override
    public int compareTo(TopicPartition other) {
        return ORDER.compare(this, other);
    }

    @Override
    public String toString() {
        return topic + "-" + partition;
    }
}
