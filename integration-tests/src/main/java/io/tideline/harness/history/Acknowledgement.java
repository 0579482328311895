package io.tideline.harness.history;

/** A record that the cluster acknowledged, and the {@link System#nanoTime()} at which the writer heard so. */
public record Acknowledgement(Entry entry, long atNanos) {}
