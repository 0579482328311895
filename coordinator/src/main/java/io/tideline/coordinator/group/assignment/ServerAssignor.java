package io.tideline.coordinator.group.assignment;

import io.tideline.protocol.PartitionId;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The server-side partition assignors. Each gives every partition to exactly one subscriber of its topic. */
public enum ServerAssignor {
    /** Balances the members' partition counts, and moves as few partitions as that takes. */
    UNIFORM,
    /** Gives each subscriber a range of each topic, so that topics of equal size are co-partitioned for joins. */
    RANGE;

    public static Optional<ServerAssignor> named(String name) {
        return Arrays.stream(values()).filter(one -> one.label().equals(name)).findFirst();
    }

    /** The name in {@code group.remote.assignor}. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Returns each member's partitions, and leaves out those that get none. */
    public Map<String, Set<PartitionId>> assign(List<TopicSubscribers> topics, Map<String, Set<PartitionId>> before) {
        return this == UNIFORM ? new UniformAssignment(topics).from(before) : inRanges(topics);
    }

    private static Map<String, Set<PartitionId>> inRanges(List<TopicSubscribers> topics) {
        Map<String, Set<PartitionId>> shares = new HashMap<>();
        for (TopicSubscribers topic : topics) {
            List<String> assignees = topic.cohorts().stream()
                    .flatMap(cohort -> cohort.members.stream().limit(topic.partitions()))
                    .sorted()
                    .limit(topic.partitions())
                    .toList();
            int next = 0;
            for (int rank = 0; rank < assignees.size(); rank++) {
                int length =
                        topic.partitions() / assignees.size() + (rank < topic.partitions() % assignees.size() ? 1 : 0);
                Set<PartitionId> share = shares.computeIfAbsent(assignees.get(rank), member -> new HashSet<>());
                for (int end = next + length; next < end; next++) {
                    share.add(new PartitionId(topic.topicId(), next));
                }
            }
        }
        return shares;
    }
}
