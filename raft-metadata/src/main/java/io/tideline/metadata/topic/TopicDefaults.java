package io.tideline.metadata.topic;

import java.util.OptionalInt;

/**
 * The asking node's settings for whatever a {@link TopicSpec} leaves open.
 *
 * @param replicas empty for three, or as many as a smaller cluster has nodes
 * @param minInSyncReplicas empty to derive it from the replica count; otherwise capped at that count and stored with the
 *     topic
 */
public record TopicDefaults(int partitions, OptionalInt replicas, OptionalInt minInSyncReplicas) {}
