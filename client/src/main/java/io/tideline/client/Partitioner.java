package io.tideline.client;

import org.jspecify.annotations.Nullable;

/**
 * Chooses the partition of each record that names none. It may be called on any thread, and after {@code send} has
 * returned, which is why it sees the bytes and not objects that may have changed. It must not block.
 */
@FunctionalInterface
public interface Partitioner {
    /** A number from 0 to {@code partitionCount - 1}. Any other, or an exception, fails the record. */
    int partition(String topic, byte @Nullable [] key, byte @Nullable [] value, int partitionCount);
}
