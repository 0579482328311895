package io.tideline.metadata.image;

import io.tideline.protocol.PartitionId;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * A new image, and where it differs from the one before.
 *
 * @param whole whether anything may differ, as in a first image, after a snapshot, or when nodes' settings have changed;
 *     {@code partitions} is then incomplete
 * @param partitions those created, changed or deleted
 * @param nodesChanged whether a node registered, was fenced, became steady or changed its state, or the voters changed
 */
public record ImageChange(ClusterImage image, boolean whole, Set<PartitionId> partitions, boolean nodesChanged) {
    public static ImageChange wholeOf(ClusterImage image) {
        return new ImageChange(image, true, Set.of(), true);
    }

    /** This change and the next as one. */
    public ImageChange followedBy(ImageChange next) {
        if (whole || next.whole) {
            return wholeOf(next.image);
        }
        Set<PartitionId> both = new LinkedHashSet<>(partitions);
        both.addAll(next.partitions);
        return new ImageChange(next.image, false, Collections.unmodifiableSet(both), nodesChanged || next.nodesChanged);
    }
}
