package io.tideline.log.producers;

import io.tideline.protocol.PartitionId;

/** One producer in one partition. */
public record PartitionProducer(PartitionId partition, long producerId) {}
