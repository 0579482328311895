package io.tideline.log.replication;

import io.tideline.log.state.LogBounds;
import io.tideline.protocol.PartitionId;

/**
 * A log's bounds. A follower reports those that are durable. A leader announces its start and its purge floor, and as
 * the cleaned offset how far every replica must have been compacted before the leader's tombstones can go.
 */
public record LogBoundsUpdate(PartitionId partition, int leaderEpoch, LogBounds bounds)
        implements ToLeader, ToFollower {}
