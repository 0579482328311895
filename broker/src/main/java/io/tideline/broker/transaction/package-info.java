/** Transactions: their coordinators, and what those and the leaders of partitions ask of each other. */
@NullMarked
package io.tideline.broker.transaction;

import org.jspecify.annotations.NullMarked;
