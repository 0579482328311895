package io.tideline.log.replication;

import io.tideline.protocol.PartitionId;

/** A leader's question whether a follower still follows it in this epoch. One that does sends the same back. */
public record LeadershipProbe(PartitionId partition, int leaderEpoch, long number) implements ToLeader, ToFollower {}
