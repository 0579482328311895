package io.tideline.metadata.topic;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * More partitions for a topic, as a client asked for them. Nothing in it has been checked.
 *
 * @param total how many the topic is to have, with those that it has
 * @param assignments each new partition's nodes, the preferred leader first; null to let the controller place them
 */
public record NewPartitions(
        String topic, int total, @Nullable List<List<Integer>> assignments) {
    /** Partitions that the controller places. */
    public static NewPartitions upTo(String topic, int total) {
        return new NewPartitions(topic, total, null);
    }
}
