package io.tideline.client.internal;

/** What names an open transaction in requests: its transactional id, and its producer's id and epoch. */
public record TransactionIdentity(String transactionalId, ProducerIdentity producer) {}
