package io.tideline.log.replication;

import java.time.Duration;

/**
 * The settings of one node's replicas.
 *
 * @param lagLimit how long a follower may go without catching up before it leaves the ISR
 * @param scrubInterval the pause between two passes over all segments
 * @param retentionInterval the time between two checks for segments to delete
 * @param compactionInterval the time between two checks for logs to compact
 * @param compactionBytes the memory in which all cleaners together keep keys
 * @param producerExpiry how long a log remembers a producer after its last write
 */
public record ReplicaConfig(
        int nodeId,
        Duration lagLimit,
        Duration scrubInterval,
        Duration retentionInterval,
        Duration compactionInterval,
        long compactionBytes,
        Duration producerExpiry) {}
