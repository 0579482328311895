package io.tideline.protocol.replica;

import io.tideline.protocol.PartitionId;
import java.util.List;
import java.util.Map;

/**
 * A leader's request to replace a partition's ISR. It has no reply: the partition's version moves, with or without the
 * change, and the leader reads the outcome from the image.
 *
 * @param version the version of the partition that the proposal was made from
 * @param joinedAtNodeEpoch for each new or marked member, the node epoch under which it caught up
 */
public record IsrProposal(
        PartitionId partition, int leaderEpoch, int version, List<Integer> isr, Map<Integer, Long> joinedAtNodeEpoch) {
    public IsrProposal {
        isr = List.copyOf(isr);
        joinedAtNodeEpoch = Map.copyOf(joinedAtNodeEpoch);
    }
}
