package io.tideline.coordinator.group.state;

/** Why a group's partitions were last shared out anew. */
public record Rebalance(Cause cause, RebalanceDetail detail, long startedMillis) {
    /** Clients are shown these names, and they are stored. */
    public enum Cause {
        MEMBER_JOINED,
        MEMBER_LEFT,
        /** It sent no heartbeat within its session timeout, or did not do its part within the rebalance timeout. */
        MEMBER_TIMED_OUT,
        SUBSCRIPTION_CHANGED,
        PARTITIONS_ADDED,
        /** A subscribed topic was created or deleted, in a group of the consumer protocol. */
        TOPICS_CHANGED,
        /** A member joined again for a reason of its own. */
        MEMBER_REQUESTED,
        /** The leader's assignment could not be made durable. */
        ASSIGNMENT_NOT_STORED
    }
}
