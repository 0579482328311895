package io.tideline.broker.group;

/** Where a group stands, under the names that Kafka's protocol has for it. */
enum GroupState {
    EMPTY("Empty"),
    /** Waiting for the members to join. */
    JOINING("PreparingRebalance"),
    /** Waiting for the leader's assignment, and then for that to be durable. */
    ASSIGNING("CompletingRebalance"),
    STABLE("Stable");

    final String label;

    GroupState(String label) {
        this.label = label;
    }
}
