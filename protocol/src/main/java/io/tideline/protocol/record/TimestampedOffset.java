package io.tideline.protocol.record;

/** The answer to a lookup by time: a record's timestamp and offset, and the leader epoch it was written in. */
public record TimestampedOffset(long timestamp, long offset, int leaderEpoch) {}
