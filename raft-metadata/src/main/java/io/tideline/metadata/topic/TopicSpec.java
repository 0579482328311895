package io.tideline.metadata.topic;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A topic as a client asked for it. Nothing in it has been checked.
 *
 * @param partitions a count, or {@link #DEFAULT}
 * @param replicas a count, or {@link #DEFAULT}
 * @param assignments each partition's nodes, the preferred leader first; empty to let the controller place them
 */
public record TopicSpec(
        String name,
        int partitions,
        int replicas,
        Map<Integer, List<Integer>> assignments,
        Map<String, @Nullable String> configs) {
    public static final int DEFAULT = -1;

    /** A topic that the controller places, with no settings of its own. */
    public static TopicSpec of(String name, int partitions, int replicas) {
        return new TopicSpec(name, partitions, replicas, Map.of(), Map.of());
    }
}
