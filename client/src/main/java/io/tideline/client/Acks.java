package io.tideline.client;

/** What has to happen to a record before its send counts as done. */
public enum Acks {
    /** It has been written to the connection. Nothing reports its loss, or its refusal, and its offset stays unknown. */
    NONE,
    /** The leader has it. It is lost if the leader fails before the other replicas have copied it. */
    LEADER,
    /** Every in-sync replica has it; on Tideline, on disk. */
    ALL
}
