package io.tideline.coordinator.group;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.consumer.ConsumerProtocol;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * How many members a group has, what they read, and how far it has committed. For any thread.
 *
 * @param classicAssignments as the members have them, so that no event loop has to read them
 * @param assignedTopicIds those of the consumer protocol's members, or of the last members of a group that has none
 */
public record GroupSnapshot(
        String id,
        int members,
        Map<PartitionId, Long> offsets,
        List<ByteBuffer> classicAssignments,
        Set<UUID> assignedTopicIds) {

    /** A topic may come more than once. */
    public Stream<Topic> assignedTopics(ClusterImage image) {
        return Stream.concat(
                classicAssignments.stream()
                        .flatMap(assignment -> ConsumerProtocol.assigned(assignment).keySet().stream())
                        .flatMap(name -> image.topic(name).stream()),
                assignedTopicIds.stream().flatMap(topicId -> image.topic(topicId).stream()));
    }
}
