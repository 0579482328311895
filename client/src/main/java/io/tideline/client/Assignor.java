package io.tideline.client;

import java.util.List;
import java.util.Map;

/** How a group shares its partitions. Each works in one group with the assignor of that name in Kafka's clients. */
public enum Assignor {
    /**
     * Each topic is cut into consecutive ranges. Topics with equally many partitions are cut alike, so one member sees a
     * key in all of them. What is left over always goes to the first members, which over many topics is uneven.
     */
    RANGE("range"),
    /** All partitions of all topics are dealt out in turn, so members with the same topics differ by one at most. */
    ROUND_ROBIN("roundrobin"),
    /** As even, but a rebalance moves few partitions, and members go on reading those that stay. */
    COOPERATIVE_STICKY("cooperative-sticky");

    private final String wireName;

    Assignor(String wireName) {
        this.wireName = wireName;
    }

    String wireName() {
        return wireName;
    }

    /** Every member gets an entry. Topics that are not in {@code partitionCounts} do not exist. */
    Map<String, List<TopicPartition>> assign(List<Subscriber> members, Map<String, Integer> partitionCounts) {
        return switch (this) {
            case RANGE -> EagerAssignments.range(members, partitionCounts);
            case ROUND_ROBIN -> EagerAssignments.roundRobin(members, partitionCounts);
            case COOPERATIVE_STICKY -> StickyAssignment.of(members, partitionCounts);
        };
    }
}
