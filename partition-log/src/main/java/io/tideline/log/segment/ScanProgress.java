package io.tideline.log.segment;

/** How far the verification of a segment's batches has got, and whether it stopped there at a bad one. */
public record ScanProgress(BatchPosition reached, boolean damaged) {}
