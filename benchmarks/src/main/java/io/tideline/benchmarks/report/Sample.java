package io.tideline.benchmarks.report;

/** One observation for one row. */
public record Sample(Row row, double value) {}
