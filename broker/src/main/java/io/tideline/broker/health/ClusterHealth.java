package io.tideline.broker.health;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.protocol.PartitionId;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The cluster as one node sees it at one moment.
 *
 * @param controllerId negative while the node has no controller
 */
public record ClusterHealth(int nodeId, ClusterImage image, int controllerId, Set<Integer> voters) {

    /** Why clients should not be sent to this node, if so. It serves its partitions without a controller. */
    public Optional<String> whyNotReady() {
        if (!image.isLive(nodeId)) {
            return Optional.of("the controller has given this node up, and it has yet to register again");
        }
        return isStaying(nodeId) ? Optional.empty() : Optional.of("this node is stopping");
    }

    /** Why writes would be refused if this node stopped now, if so. It names no topic. */
    public Optional<String> whyNotStoppable() {
        if (controllerId < 0) {
            return Optional.of("this node is in touch with no controller, and so cannot tell");
        }
        long otherVoters = voters.stream().filter(this::remains).count();
        if (voters.contains(nodeId) && otherVoters <= voters.size() / 2) {
            return Optional.of(
                    "only %d of %d voters would be left, which is no majority".formatted(otherVoters, voters.size()));
        }
        long blocked = image.load(nodeId).replicas().stream()
                .filter(this::needsThisNode)
                .count();
        return blocked == 0
                ? Optional.empty()
                : Optional.of("too few replicas would be in sync for %d of this node's partitions".formatted(blocked));
    }

    private boolean needsThisNode(PartitionId id) {
        PartitionMetadata partition = image.partition(id).orElseThrow();
        List<Integer> inSync = PartitionHealth.inSync(image, partition);
        return inSync.contains(nodeId)
                && inSync.stream().filter(this::remains).count()
                        < image.topic(id.topicId()).orElseThrow().minInSyncReplicas(partition, image);
    }

    private boolean remains(int node) {
        return node != nodeId && isStaying(node);
    }

    private boolean isStaying(int node) {
        return image.node(node)
                .filter(one -> !one.fenced() && !one.state().stopping())
                .isPresent();
    }
}
