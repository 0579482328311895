package io.tideline.broker.health;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Topic;
import java.util.Collection;

/** Counts of partitions by health. A partition also counts towards every less severe state than its own. */
public record PartitionCounts(
        int partitions, int leaderless, int belowMinimum, int underReplicated, int notPreferred, int moving) {

    public static PartitionCounts of(ClusterImage image, Collection<Topic> topics) {
        int partitions = 0;
        int leaderless = 0;
        int belowMinimum = 0;
        int underReplicated = 0;
        int notPreferred = 0;
        int moving = 0;
        for (Topic topic : topics) {
            for (PartitionMetadata partition : topic.partitions()) {
                PartitionHealth health = PartitionHealth.of(image, topic, partition);
                partitions++;
                leaderless += health == PartitionHealth.LEADERLESS ? 1 : 0;
                belowMinimum += health.isAtLeastAsBadAs(PartitionHealth.BELOW_MINIMUM) ? 1 : 0;
                underReplicated += health != PartitionHealth.HEALTHY ? 1 : 0;
                notPreferred +=
                        health != PartitionHealth.LEADERLESS && partition.leader() != partition.preferred() ? 1 : 0;
                moving += partition.isMoving() ? 1 : 0;
            }
        }
        return new PartitionCounts(partitions, leaderless, belowMinimum, underReplicated, notPreferred, moving);
    }

    public PartitionHealth worst() {
        if (belowMinimum > 0) {
            return leaderless > 0 ? PartitionHealth.LEADERLESS : PartitionHealth.BELOW_MINIMUM;
        }
        return underReplicated > 0 ? PartitionHealth.UNDER_REPLICATED : PartitionHealth.HEALTHY;
    }
}
