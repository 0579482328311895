package io.tideline.coordinator.transaction;

import java.time.Duration;

/**
 * The settings of transactions.
 *
 * @param idExpiry how long an id with no transaction is remembered
 * @param maxHeapBytes for all the ids that a node coordinates
 */
public record TransactionConfig(Duration maxTimeout, Duration idExpiry, long maxHeapBytes) {}
