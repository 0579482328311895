package io.tideline.log.segment;

/**
 * What to read: from the batch that holds {@code offset}, and no batch that starts at or after {@code endExclusive}.
 *
 * @param firstBatchWhole whether the first batch is returned even if it is larger than {@code maxBytes}
 */
public record ReadRange(long offset, long endExclusive, int maxBytes, boolean firstBatchWhole) {
    public boolean admits(int bytesSoFar, int batchBytes) {
        return (long) bytesSoFar + batchBytes <= maxBytes || (bytesSoFar == 0 && firstBatchWhole);
    }
}
