package io.tideline.client;

/** How the members of a group come to share its partitions. On Tideline, all members of one group use the same. */
public enum GroupProtocol {
    /** One member assigns, in rounds that all take part in. Every cluster serves it. */
    CLASSIC,
    /**
     * The coordinator assigns, and a rebalance stops only the partitions that move (KIP-848). It is what {@code
     * group.protocol=consumer} chooses in Kafka's clients, and on Kafka it needs version 4.0 or later.
     */
    CONSUMER
}
