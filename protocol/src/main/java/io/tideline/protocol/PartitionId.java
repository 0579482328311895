package io.tideline.protocol;

import java.util.UUID;

/**
 * Identifies a partition by its topic's id, so that a topic that is deleted and created again is never mistaken for the
 * old one.
 */
public record PartitionId(UUID topicId, int index) implements Comparable<PartitionId> {
    /** Hash tables fall back on this, so ids that a client chooses to collide cannot make them slow. */
    @Override
    public int compareTo(PartitionId other) {
        int byTopic = topicId.compareTo(other.topicId);
        return byTopic != 0 ? byTopic : Integer.compare(index, other.index);
    }

    @Override
    public String toString() {
        return IdText.of(topicId) + "-" + index;
    }
}
