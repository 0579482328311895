package io.tideline.metadata.quorum;

/** A voter's role and term, as Ratis last reported them. */
public record RaftRole(Role role, long term) {
    public static final RaftRole NONE = new RaftRole(Role.NONE, 0);

    /** {@code NONE} is for a node that has no vote, or whose voter is still starting. */
    public enum Role {
        NONE,
        FOLLOWER,
        CANDIDATE,
        LEADER
    }
}
