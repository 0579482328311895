package io.tideline.coordinator.offsets;

import io.tideline.coordinator.memory.UsageHistory;
import java.util.UUID;

/**
 * Where a group is to go on in a partition. It is void in any other topic that comes to have the name.
 *
 * @param firstCommitMillis when the group first committed, in any partition, or {@link UsageHistory#RETURNED_MILLIS}
 */
public record OffsetCommit(
        UUID topicId, long offset, int leaderEpoch, String metadata, long timeMillis, long firstCommitMillis) {}
