package io.tideline.console;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.protocol.ErrorCode;
import java.util.List;
import java.util.Optional;

/** Which nodes coordinate the groups, or the transactional ids, by the internal topic that holds them. */
record CoordinatorNodes(ClusterImage image, InternalTopic kind) {

    /** A partition with no leader appears as a node that does not answer. */
    List<Integer> all() {
        return image.topic(kind.topicName()).stream()
                .flatMap(topic -> topic.partitions().stream())
                .map(PartitionMetadata::leader)
                .distinct()
                .toList();
    }

    /** Empty while there has never been a group, or a transaction. */
    Optional<Integer> of(String id) {
        return image.topic(kind.topicName()).map(topic -> {
            int leader = topic.partitions()
                    .get(InternalTopic.partitionOf(id, topic).index())
                    .leader();
            if (!image.isLive(leader)) {
                throw new ProblemException(
                        HttpResponseStatus.SERVICE_UNAVAILABLE,
                        ProblemException.explain(ErrorCode.COORDINATOR_NOT_AVAILABLE));
            }
            return leader;
        });
    }
}
