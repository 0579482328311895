package io.tideline.coordinator.runtime;

/** The producer in whose open transaction offsets are committed. */
public record TransactionalWriter(long producerId, short epoch) {}
