package io.tideline.protocol.record;

import org.jspecify.annotations.Nullable;

/** As much of a record as compaction needs. A tombstone has no value, and deletes its key. */
@SuppressWarnings("ArrayRecordComponent")
public record RecordKey(long offset, long timestamp, byte @Nullable [] key, boolean tombstone) {}
