package io.tideline.log.state;

/** The offsets over which a transaction lies in one log, to the end of its marker. Other producers' batches lie between. */
public record Span(long producerId, int epoch, long firstOffset, long endOffset) {
    Span between(long first, long end) {
        return new Span(producerId, epoch, first, end);
    }
}
