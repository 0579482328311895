package io.tideline.coordinator.group.state;

/** Why and when a group last rebalanced. */
public record Rebalance(Cause cause, RebalanceDetail detail, long startedMillis) {
    /** These names are stored, and shown to clients. */
    public enum Cause {
        MEMBER_JOINED,
        MEMBER_LEFT,
        /** A member sent no heartbeat within its session timeout, or did not respond within the rebalance timeout. */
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
