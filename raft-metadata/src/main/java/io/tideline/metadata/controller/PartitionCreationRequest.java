package io.tideline.metadata.controller;

import io.tideline.metadata.topic.NewPartitions;
import java.util.List;
import java.util.UUID;

/**
 * A call to add partitions to topics.
 *
 * @param id stays the same when the call is sent again
 */
public record PartitionCreationRequest(UUID id, List<NewPartitions> topics, boolean validateOnly) {}
