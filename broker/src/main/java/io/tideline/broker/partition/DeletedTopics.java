package io.tideline.broker.partition;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.protocol.ProducerIdLayout;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Records when this node learnt of each recent topic deletion. A producer that outlives its topic continues its
 * sequence numbers in a new topic of the same name, and must not be mistaken there for one whose first batches are
 * still in flight. Owned by the shard's loop.
 */
final class DeletedTopics {
    private record Deletion(String name, long lastProducerId) {}

    private Map<UUID, Deletion> byId = Map.of();
    private Map<String, Long> byName = Map.of();

    /** The bound for deletions that the metadata no longer lists. It applies to every name. */
    private long ofForgotten;

    private boolean hasImage;

    /** No producer with a higher id can have written to a deleted topic of this name. */
    long lastProducerIdOf(String name) {
        return Math.max(ofForgotten, byName.getOrDefault(name, 0L));
    }

    void review(ImageChange change, long nowMillis) {
        ClusterImage image = change.image();
        if (!change.whole()
                && change.partitions().stream()
                        .allMatch(id -> image.topic(id.topicId()).isPresent())) {
            return;
        }
        long lastProducerId = ProducerIdLayout.lastAt(nowMillis);
        if (!hasImage && image.mayHaveForgottenDeletions()) {
            ofForgotten = lastProducerId;
        }
        hasImage = true;
        Map<UUID, Deletion> listed = new HashMap<>();
        image.recentlyDeleted()
                .forEach(topic -> listed.put(
                        topic.id(), byId.getOrDefault(topic.id(), new Deletion(topic.name(), lastProducerId))));
        byId.forEach((id, deletion) ->
                ofForgotten = Math.max(ofForgotten, listed.containsKey(id) ? 0 : deletion.lastProducerId()));
        byId = listed;
        byName =
                listed.values().stream().collect(Collectors.toMap(Deletion::name, Deletion::lastProducerId, Math::max));
    }
}
