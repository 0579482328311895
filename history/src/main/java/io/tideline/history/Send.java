package io.tideline.history;

/** One value on its way to a partition. Until it is told otherwise, its fate is unknown: it may appear or not. */
public interface Send {
    /** The value was acknowledged with {@code acks=all}. Call neither method for an answer at a lower level. */
    void acknowledged(long offset);

    /** Every attempt was answered with an error that means "not written". A timeout is not one. */
    void refused();
}
