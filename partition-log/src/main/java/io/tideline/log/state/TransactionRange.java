package io.tideline.log.state;

/**
 * The offsets over which a transaction lies in one log, to the end of its marker. Other producers' batches lie between.
 */
public record TransactionRange(long producerId, int epoch, long firstOffset, long endOffset) {
    TransactionRange between(long first, long end) {
        return new TransactionRange(producerId, epoch, first, end);
    }
}
