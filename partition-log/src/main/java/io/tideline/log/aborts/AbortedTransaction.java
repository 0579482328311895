package io.tideline.log.aborts;

/** An aborted transaction: all that a producer wrote in transactions from an offset to the end of its marker. */
public record AbortedTransaction(long producerId, long firstOffset, long endOffset) {
    /** A marker is a batch of one record. */
    long markerOffset() {
        return endOffset - 1;
    }
}
