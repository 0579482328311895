package io.tideline.client;

/** What names an open transaction in requests: its transactional id, and its producer's id and epoch. */
record TransactionIdentity(String transactionalId, ProducerIdentity producer) {}
