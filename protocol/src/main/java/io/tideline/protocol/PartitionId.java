package io.tideline.protocol;

import java.util.UUID;

/** Names a partition by its topic's id, so that a topic deleted and made again is never taken for the old one. */
public record PartitionId(UUID topicId, int index) {
    @Override
    public String toString() {
        return IdText.of(topicId) + "-" + index;
    }
}
