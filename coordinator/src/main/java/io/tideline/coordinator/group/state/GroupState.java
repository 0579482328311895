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

    /** The legal transitions. */
    public boolean mayPrecede(GroupState next) {
        return switch (this) {
            case EMPTY, STABLE -> next == JOINING;
            case JOINING -> next == EMPTY || next == ASSIGNING;
            case ASSIGNING -> next == JOINING || next == STABLE;
        };
    }
}
