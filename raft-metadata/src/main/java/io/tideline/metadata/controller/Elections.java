package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.Partition;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.topic.TopicConfig;
import io.tideline.protocol.PartitionId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Brings leaders and ISRs into line with which nodes are live. It looks at the image alone, never at the event that led
 * to it, so a new controller can finish whatever the last one began.
 */
final class Elections {
    private Elections() {}

    static List<MetadataRecord> settleAll(ClusterImage image) {
        Draft draft = new Draft(image);
        for (Topic topic : image.topics()) {
            int index = 0;
            for (Partition partition : topic.partitions()) {
                settle(draft, new PartitionId(topic.id(), index++), partition, topic.config());
            }
        }
        return draft.records();
    }

    static void settlePartitionsOf(Draft draft, int nodeId) {
        ClusterImage before = draft.image();
        for (PartitionId id : before.load(nodeId).replicas()) {
            Topic topic = before.topic(id.topicId()).orElseThrow();
            settle(draft, id, topic.partitions().get(id.index()), topic.config());
        }
    }

    /**
     * Drops members that are not live, but never goes below the minimum: a member that stays holds the high watermark
     * back, so nothing is committed on too few disks.
     */
    static List<Integer> withoutFenced(ClusterImage image, List<Integer> isr, int minimum) {
        List<Integer> kept = new ArrayList<>(isr);
        for (int i = kept.size() - 1; i >= 0 && kept.size() > minimum; i--) {
            if (!image.isLive(kept.get(i))) {
                kept.remove(i);
            }
        }
        return kept;
    }

    private static void settle(Draft draft, PartitionId id, Partition now, TopicConfig config) {
        ClusterImage image = draft.image();
        List<Integer> isr = withoutFenced(
                image, now.isr(), config.minInSyncReplicas(now.replicas().size()));
        int leader = now.leader();
        long nodeEpoch = now.leaderNodeEpoch();
        if (!image.isLive(leader, nodeEpoch)) {
            Optional<NodeInfo> elected = leastBusy(image, now.replicas(), isr);
            leader = elected.map(NodeInfo::id).orElse(Partition.NO_LEADER);
            nodeEpoch = elected.map(NodeInfo::epoch).orElse(Partition.NO_NODE_EPOCH);
        }
        boolean newLeadership = leader != now.leader() || nodeEpoch != now.leaderNodeEpoch();
        if (newLeadership || isr.size() != now.isr().size()) {
            int leaderEpoch = newLeadership ? now.leaderEpoch() + 1 : now.leaderEpoch();
            draft.change(id, new Partition(now.replicas(), isr, leader, leaderEpoch, nodeEpoch, now.version() + 1));
        }
    }

    /** The live ISR member that leads the fewest partitions, and of equals the most preferred. */
    private static Optional<NodeInfo> leastBusy(ClusterImage image, List<Integer> replicas, List<Integer> isr) {
        return replicas.stream()
                .filter(node -> isr.contains(node) && image.isLive(node))
                .min(Comparator.<Integer>comparingInt(node -> image.load(node).leading())
                        .thenComparingInt(replicas::indexOf))
                .flatMap(image::node);
    }
}
