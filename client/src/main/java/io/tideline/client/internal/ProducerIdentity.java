package io.tideline.client.internal;

/** A producer id and its epoch. */
public record ProducerIdentity(long id, short epoch) {}
