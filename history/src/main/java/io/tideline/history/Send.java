package io.tideline.history;

/** One value on its way to a partition. Until it is told otherwise, its fate is unknown: it may appear or not. */
public interface Send {
    /** The value was acknowledged with {@code acks=all}. Call neither method for an answer at a lower level. */
    void acknowledged(long offset);

    /** Every attempt was answered with an error that means "not written". A timeout is not one. */
    void refused();

    /** The value has a key, compared by {@code equals}, in a compacted topic: a later record of that key may replace it. */
    Send keyed(Object key);

    /** The record deletes a key of a compacted topic. Its value only names it, and can travel in a header. */
    Send tombstone(Object key);
}
