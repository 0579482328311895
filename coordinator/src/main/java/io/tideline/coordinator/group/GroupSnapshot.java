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
 * A group's member count, assigned topics and committed offsets. Safe for any thread.
 *
 * @param classicAssignments the raw assignments, so that no event loop has to parse them
 * @param assignedTopicIds the topics of consumer-protocol members, or of the last members of an empty group
 */
public record GroupSnapshot(
        String id,
        int members,
        Map<PartitionId, Long> offsets,
        List<ByteBuffer> classicAssignments,
        Set<UUID> assignedTopicIds) {

    /** A topic may appear more than once. */
    public Stream<Topic> assignedTopics(ClusterImage image) {
        return Stream.concat(
                classicAssignments.stream()
                        .flatMap(assignment -> ConsumerProtocol.assigned(assignment).keySet().stream())
                        .flatMap(name -> image.topic(name).stream()),
                assignedTopicIds.stream().flatMap(topicId -> image.topic(topicId).stream()));
    }
}
