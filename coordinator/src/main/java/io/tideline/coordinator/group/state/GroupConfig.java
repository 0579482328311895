package io.tideline.coordinator.group.state;

import java.time.Duration;

/**
 * A node's settings for the groups that it coordinates.
 *
 * @param initialDelay how long a member that joins waits for others
 * @param consumerSessionTimeout of every member of the consumer protocol, in which members do not choose their own
 * @param maxConsumerMembers of a group of that protocol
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
