package io.tideline.coordinator.group.state;

/** Where a group stands, under the names that Kafka's protocol has for it. */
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
