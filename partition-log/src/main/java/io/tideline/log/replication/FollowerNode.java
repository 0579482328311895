package io.tideline.log.replication;

/** What a leader node knows of a follower node as a whole. */
final class FollowerNode {
    /** Grows with every report of a durable offset, for any partition, and with every message that the node is busy. */
    long reports;

    boolean full;
}
