package io.tideline.log.replication;

import java.time.Duration;

/**
 * The settings of one node's replicas.
 *
 * @param lagLimit how long a follower may go without catching up before it leaves the ISR
 * @param scrubInterval the rest between two passes over all segments
 */
public record ReplicaConfig(int nodeId, Duration lagLimit, Duration scrubInterval) {}
