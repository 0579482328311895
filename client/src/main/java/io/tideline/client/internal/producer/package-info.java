/** The producer: batching, compression, idempotence, retries and transactions. */
@NullMarked
package io.tideline.client.internal.producer;

import org.jspecify.annotations.NullMarked;
