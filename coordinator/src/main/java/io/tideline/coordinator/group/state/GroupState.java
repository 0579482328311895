package io.tideline.coordinator.group.state;

/** The state of a classic group. The labels are the names in Kafka's protocol. */
public enum GroupState {
    EMPTY("Empty"),
    /** Waiting for the members to join. */
    JOINING("PreparingRebalance"),
    /** Waiting for the leader's assignment, and then for that to be durable. */
    ASSIGNING("CompletingRebalance"),
    STABLE("Stable");

    public final String label;

    GroupState(String label) {
        this.label = label;
    }
}
