package io.tideline.client;

/** The offset of the next record, and the leader epoch of the one before it, by which a truncation can be noticed. */
record Position(long offset, int epoch) {
    static final int NO_EPOCH = -1;

    static Position at(long offset) {
        return new Position(offset, NO_EPOCH);
    }
}
