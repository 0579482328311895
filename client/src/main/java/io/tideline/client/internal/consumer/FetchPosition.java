package io.tideline.client.internal.consumer;

/** The offset of the next record, and the leader epoch of the one before it, by which a truncation can be noticed. */
public record FetchPosition(long offset, int epoch) {
    static final int NO_EPOCH = -1;

    public static FetchPosition at(long offset) {
        return new FetchPosition(offset, NO_EPOCH);
    }
}
