package io.tideline.metadata.quorum;

/** What a voter is to do next to become a member of the Raft group. */
public enum VoterJoinStep {
    /** Ask again. */
    WAIT,
    /** No earlier voter of its node is left in the quorum, so it may start Ratis, on empty files, and ask again. */
    START,
    SEATED
}
