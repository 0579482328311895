package io.tideline.client;

/** A producer id and its epoch. */
record ProducerIdentity(long id, short epoch) {}
