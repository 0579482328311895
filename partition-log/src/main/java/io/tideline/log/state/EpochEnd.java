package io.tideline.log.state;

/** A leader epoch in some log, and the offset that follows its last record there. */
public record EpochEnd(int epoch, long endOffset) {
    public static final int NO_EPOCH = -1;
}
