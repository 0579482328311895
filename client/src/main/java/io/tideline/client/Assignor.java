package io.tideline.client;

/** How a group shares its partitions. Each works in one group with the assignor of that name in Kafka's clients. */
public enum Assignor {
    /**
     * Each topic is cut into consecutive ranges. Topics with equally many partitions are cut alike, so one member sees a
     * key in all of them. What is left over always goes to the first members, which over many topics is uneven.
     */
    RANGE,
    /** All partitions of all topics are dealt out in turn, so members with the same topics differ by one at most. */
    ROUND_ROBIN,
    /** As even, but a rebalance moves few partitions, and members go on reading those that stay. */
    COOPERATIVE_STICKY
}
