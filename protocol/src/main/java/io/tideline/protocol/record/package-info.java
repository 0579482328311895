/** Kafka's v2 record batches: viewed and validated in place, built, compressed and read back. */
@NullMarked
package io.tideline.protocol.record;

import org.jspecify.annotations.NullMarked;
