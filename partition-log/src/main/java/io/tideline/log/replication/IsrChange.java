package io.tideline.log.replication;

import io.tideline.protocol.PartitionId;
import java.util.List;
import java.util.Map;

/**
 * A leader's proposal to the controller, valid against one version of the partition.
 *
 * @param joinedAtNodeEpoch for each new member, the node epoch under which it was seen to catch up
 */
public record IsrChange(
        PartitionId partition, int leaderEpoch, int version, List<Integer> isr, Map<Integer, Long> joinedAtNodeEpoch) {}
