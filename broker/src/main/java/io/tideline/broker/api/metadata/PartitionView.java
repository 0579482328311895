package io.tideline.broker.api.metadata;

import io.tideline.broker.routing.LeaderAndEpoch;
import io.tideline.broker.routing.PartitionRouter;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import java.util.List;

/** A partition as Metadata and DescribeTopicPartitions both show it. */
record PartitionView(
        ErrorCode error,
        int index,
        int leader,
        int leaderEpoch,
        List<Integer> replicas,
        List<Integer> isr,
        List<Integer> offline) {
    static PartitionView of(PartitionRouter router, ClusterImage image, Topic topic, int index) {
        PartitionMetadata partition = topic.partitions().get(index);
        LeaderAndEpoch led = router.leadership(image, new PartitionId(topic.id(), index), partition);
        return new PartitionView(
                led.leader().isPresent() ? ErrorCode.NONE : ErrorCode.LEADER_NOT_AVAILABLE,
                index,
                led.leader().map(NodeInfo::id).orElse(PartitionMetadata.NO_LEADER),
                led.epoch(),
                partition.replicas(),
                // A member that is dead or has yet to catch up is in the ISR only to keep it at min.insync.replicas.
                partition.isr().stream()
                        .filter(node -> image.isLive(node) && partition.flags().isTrusted(node))
                        .toList(),
                partition.replicas().stream()
                        .filter(node -> !image.isLive(node))
                        .toList());
    }
}
