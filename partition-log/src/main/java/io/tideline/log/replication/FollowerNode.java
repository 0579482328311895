package io.tideline.log.replication;

/** What a leader node knows of a follower node as a whole. */
final class FollowerNode {
    /** Grows with every report of a durable offset, for any partition. */
    long reports;

    boolean full;
}
