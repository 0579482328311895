package io.tideline.history;

/** One request for a group's committed offset. One that fails is simply left unanswered. */
public interface OffsetFetch {
    /** The answer, which is -1 if the group has no offset there, as on the wire. */
    void returned(long offset);
}
