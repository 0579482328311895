package io.tideline.client;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What a {@link ProducerBuilder} has checked. */
record ProducerSettings(
        Acks acks,
        boolean idempotent,
        Compression compression,
        int compressionThreads,
        int batchBytes,
        Duration linger,
        int bufferBytes,
        Duration deliveryTimeout,
        boolean createsTopics,
        @Nullable Partitioner partitioner,
        @Nullable String transactionalId) {}
