package io.tideline.log.shard;

/**
 * A consumer's position in a partition, and what it may be shown.
 *
 * @param lastFetchedEpoch the leader epoch of the record before the offset, or negative
 * @param leaderEpoch the partition's as the consumer knows it, or {@link Shard#ANY_EPOCH}
 * @param onlyCommitted whether it reads only up to the last stable offset
 * @param allowsFollower whether it may be served by an in-sync follower
 */
public record ReadPosition(
        long offset, int lastFetchedEpoch, int leaderEpoch, boolean onlyCommitted, boolean allowsFollower) {}
