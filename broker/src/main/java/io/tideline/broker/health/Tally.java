package io.tideline.broker.health;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.Partition;
import io.tideline.metadata.image.Topic;
import java.util.Collection;

/** Counts of partitions. One that is in a bad condition counts for the lesser ones too. */
public record Tally(
        int partitions, int leaderless, int belowMinimum, int underReplicated, int notPreferred, int moving) {

    public static Tally of(ClusterImage image, Collection<Topic> topics) {
        int partitions = 0;
        int leaderless = 0;
        int belowMinimum = 0;
        int underReplicated = 0;
        int notPreferred = 0;
        int moving = 0;
        for (Topic topic : topics) {
            for (Partition partition : topic.partitions()) {
                Condition condition = Condition.of(image, topic, partition);
                partitions++;
                leaderless += condition == Condition.LEADERLESS ? 1 : 0;
                belowMinimum += condition.isAtLeastAsBadAs(Condition.BELOW_MINIMUM) ? 1 : 0;
                underReplicated += condition != Condition.HEALTHY ? 1 : 0;
                notPreferred +=
                        condition != Condition.LEADERLESS && partition.leader() != partition.preferred() ? 1 : 0;
                moving += partition.isMoving() ? 1 : 0;
            }
        }
        return new Tally(partitions, leaderless, belowMinimum, underReplicated, notPreferred, moving);
    }

    public Condition worst() {
        if (belowMinimum > 0) {
            return leaderless > 0 ? Condition.LEADERLESS : Condition.BELOW_MINIMUM;
        }
        return underReplicated > 0 ? Condition.UNDER_REPLICATED : Condition.HEALTHY;
    }
}
