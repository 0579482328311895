package io.tideline.broker.coordinator;

/** The producer in whose open transaction offsets are committed. */
public record Writer(long producerId, short epoch) {}
