package io.tideline.history;

import org.jspecify.annotations.Nullable;

/** A value that was sent, and what is known of it. Guarded by its {@link History}. */
final class Sent<V> {
    enum Fate {
        UNKNOWN,
        ACKNOWLEDGED,
        REFUSED,
        DELETED
    }

    /** Null if it is not idempotent. */
    final @Nullable String producer;

    final Partition partition;
    final V value;
    final int rank;
    Fate fate = Fate.UNKNOWN;
    long offset;

    /** Null unless its topic is compacted. */
    @Nullable
    Object key;

    boolean isTombstone;

    Sent(@Nullable String producer, Partition partition, V value, int rank) {
        this.producer = producer;
        this.partition = partition;
        this.value = value;
        this.rank = rank;
    }

    void settle(Fate outcome, long atOffset) {
        if (fate != Fate.DELETED) {
            fate = outcome;
            offset = atOffset;
        }
    }
}
