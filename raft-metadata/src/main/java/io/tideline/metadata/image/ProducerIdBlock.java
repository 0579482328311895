package io.tideline.metadata.image;

/** The producer ids that one registration may hand out, with no need to ask the controller. */
public record ProducerIdBlock(long first, long endExclusive) {
    private static final long SIZE = 1L << 36;

    /** Node epochs start at 1 and never repeat, so neither do the blocks. */
    static ProducerIdBlock of(long nodeEpoch) {
        long endExclusive = Math.multiplyExact(nodeEpoch, SIZE);
        return new ProducerIdBlock(endExclusive - SIZE, endExclusive);
    }
}
