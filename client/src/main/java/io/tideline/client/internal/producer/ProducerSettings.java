package io.tideline.client.internal.producer;

import io.tideline.client.Acks;
import io.tideline.client.Compression;
import io.tideline.client.Partitioner;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What a {@code ProducerBuilder} has checked. */
public record ProducerSettings(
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
