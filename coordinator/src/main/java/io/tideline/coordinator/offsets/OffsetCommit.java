package io.tideline.coordinator.offsets;

import io.tideline.coordinator.memory.UsageHistory;
import java.util.UUID;

/**
 * A group's committed offset in a partition. It does not apply to a new topic of the same name.
 *
 * @param firstCommitMillis when the group first committed, in any partition, or {@link UsageHistory#RETURNED_MILLIS}
 */
public record OffsetCommit(
        UUID topicId, long offset, int leaderEpoch, String metadata, long timeMillis, long firstCommitMillis) {}
