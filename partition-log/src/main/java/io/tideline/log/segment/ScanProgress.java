package io.tideline.log.segment;

/** How far a check of a segment's batches has come, and whether it stopped there at a bad one. */
public record ScanProgress(BatchPosition reached, boolean damaged) {}
