package io.tideline.coordinator.group.state;

import java.time.Duration;

/**
 * A node's settings for the groups that it coordinates.
 *
 * @param initialDelay how long a rebalance waits for more new members
 * @param consumerSessionTimeout the session timeout in the consumer protocol, whose members do not choose their own
 * @param maxConsumerMembers the maximum size of a group of the consumer protocol
 * @param memoryBytes the heap that all groups together may take
 * @param offsetsRetention how long an idle group keeps an offset whose records are deleted
 */
public record GroupConfig(
        Duration minSessionTimeout,
        Duration maxSessionTimeout,
        Duration initialDelay,
        Duration consumerSessionTimeout,
        Duration consumerHeartbeatInterval,
        int maxMembers,
        int maxConsumerMembers,
        int maxMetadataChars,
        long memoryBytes,
        Duration offsetsRetention,
        Duration expiryInterval) {}
