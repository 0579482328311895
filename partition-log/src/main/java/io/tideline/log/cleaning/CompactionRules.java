package io.tideline.log.cleaning;

/**
 * When a log is compacted.
 *
 * @param tombstoneMillis how long a tombstone stays once it is all that is left of its key
 * @param minLagMillis the age below which a record is left alone
 * @param maxLagMillis the age at which a record has the log compacted, however little of that is dirty
 * @param minDirtyRatio the share of uncompacted bytes above which the log is compacted
 */
public record CompactionRules(long tombstoneMillis, long minLagMillis, long maxLagMillis, double minDirtyRatio) {}
