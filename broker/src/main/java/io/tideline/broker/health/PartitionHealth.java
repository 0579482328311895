package io.tideline.broker.health;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Topic;
import java.util.List;

/** The health of a partition, the worst first. */
public enum PartitionHealth {
    LEADERLESS,
    /** It can be read, and refuses writes with {@code acks=all}. */
    BELOW_MINIMUM,
    UNDER_REPLICATED,
    HEALTHY;

    public static PartitionHealth of(ClusterImage image, Topic topic, PartitionMetadata partition) {
        if (!image.isLive(partition.leader(), partition.leaderNodeEpoch())) {
            return LEADERLESS;
        }
        List<Integer> inSync = inSync(image, partition);
        if (inSync.size() < topic.minInSyncReplicas(partition, image)) {
            return BELOW_MINIMUM;
        }
        return inSync.size() < partition.origin().size() ? UNDER_REPLICATED : HEALTHY;
    }

    /** The live members of the ISR. A replica that is down stays in the ISR while no other could take its place. */
    public static List<Integer> inSync(ClusterImage image, PartitionMetadata partition) {
        return partition.isr().stream()
                .filter(node -> image.isLive(node) && !partition.flags().lost().contains(node))
                .toList();
    }

    boolean isAtLeastAsBadAs(PartitionHealth other) {
        return compareTo(other) <= 0;
    }
}
