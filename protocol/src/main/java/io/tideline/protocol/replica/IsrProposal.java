package io.tideline.protocol.replica;

import io.tideline.protocol.PartitionId;
import java.util.List;
import java.util.Map;

/**
 * A leader's request to replace a partition's ISR, like Kafka's AlterPartition. It has no reply: the partition's
 * version advances, with or without the change, and the leader reads the outcome from the metadata image.
 *
 * @param version the version of the partition that the proposal is based on
 * @param joinedAtNodeEpoch for each new or flagged member, the node epoch under which it caught up
 */
public record IsrProposal(
        PartitionId partition, int leaderEpoch, int version, List<Integer> isr, Map<Integer, Long> joinedAtNodeEpoch) {
    public IsrProposal {
        isr = List.copyOf(isr);
        joinedAtNodeEpoch = Map.copyOf(joinedAtNodeEpoch);
    }
}
