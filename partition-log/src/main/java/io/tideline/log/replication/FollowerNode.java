package io.tideline.log.replication;

/** What a leader node knows of a follower node as a whole. */
final class FollowerNode {
    /** Grows with every report of a durable offset, for any partition, and every word that it is busy. */
    long reports;

    boolean full;
}
