package io.tideline.broker.partition;

import io.tideline.log.cleaning.CompactionRules;
import io.tideline.log.cleaning.LogPolicy;
import io.tideline.log.cleaning.Retention;
import io.tideline.log.replication.ClusterView;
import io.tideline.log.replication.ReplicaAssignment;
import io.tideline.log.replication.Replicas;
import io.tideline.log.store.LastRun;
import io.tideline.log.store.ReplicaName;
import io.tideline.log.store.SegmentLimits;
import io.tideline.metadata.controller.FolderHistory;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.topic.TopicCleaning;
import io.tideline.protocol.PartitionId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Translates the cluster's metadata into assignments for one node's replicas. */
public final class ReplicaAssignments {
    private ReplicaAssignments() {}

    public static void apply(
            ImageChange change,
            int nodeId,
            OptionalLong ownEpoch,
            Map<String, String> topicDefaults,
            Replicas replicas) {
        apply(change, nodeId, ownEpoch, topicDefaults, replicas, id -> false);
    }

    /** {@code spared} selects logs to keep even though the metadata does not assign them to this node. */
    static void apply(
            ImageChange change,
            int nodeId,
            OptionalLong ownEpoch,
            Map<String, String> topicDefaults,
            Replicas replicas,
            Predicate<PartitionId> spared) {
        ClusterImage image = change.image();
        Map<String, String> defaults = image.settings().topicDefaults(nodeId, topicDefaults);
        Map<UUID, LogPolicy> policies = new HashMap<>();
        List<ReplicaAssignment> changed = new ArrayList<>();
        List<PartitionId> removed = new ArrayList<>();
        for (PartitionId id : change.whole() ? everyPartition(image, replicas) : change.partitions()) {
            Optional<PartitionMetadata> held =
                    image.partition(id).filter(partition -> partition.replicas().contains(nodeId));
            if (held.isPresent()) {
                Topic topic = image.topic(id.topicId()).orElseThrow();
                LogPolicy policy = policies.computeIfAbsent(
                        topic.id(), unused -> policyOf(topic.config().cleaning(defaults)));
                changed.add(assignment(topic, id, held.get(), policy, defaults));
            } else if (!spared.test(id)) {
                removed.add(id);
            }
        }
        replicas.apply(viewOf(image, nodeId, ownEpoch), changed, removed);
    }

    public static LastRun.Ending endingOf(FolderHistory.Condition condition) {
        return switch (condition) {
            case NEVER_USED -> LastRun.Ending.NEVER_USED;
            case CLEAN -> LastRun.Ending.CLEAN;
            case UNCLEAN, LOST -> LastRun.Ending.UNCLEAN;
        };
    }

    /** Includes the partitions on disk, since their topics may have been deleted while this node was down. */
    private static Set<PartitionId> everyPartition(ClusterImage image, Replicas replicas) {
        Set<PartitionId> all = new LinkedHashSet<>(replicas.hosted());
        for (Topic topic : image.topics()) {
            for (int index = 0; index < topic.partitions().size(); index++) {
                all.add(new PartitionId(topic.id(), index));
            }
        }
        return all;
    }

    private static ReplicaAssignment assignment(
            Topic topic, PartitionId id, PartitionMetadata partition, LogPolicy policy, Map<String, String> defaults) {
        return new ReplicaAssignment(
                new ReplicaName(topic.name(), id),
                partition.replicas(),
                partition.isr(),
                partition.flags(),
                partition.leader(),
                partition.leaderEpoch(),
                partition.leaderNodeEpoch(),
                partition.version(),
                partition.isHandingOver(),
                partition.uncleanEpoch(),
                topic.config().minInSyncReplicas(partition.origin().size(), defaults),
                policy);
    }

    private static LogPolicy policyOf(TopicCleaning topic) {
        Retention retention = new Retention(
                topic.retentionMillis() < 0 ? Long.MAX_VALUE : topic.retentionMillis(),
                topic.retentionBytes() < 0 ? Long.MAX_VALUE : topic.retentionBytes(),
                topic.retainsByCreateTime());
        CompactionRules compaction = new CompactionRules(
                topic.tombstoneMillis(), topic.minLagMillis(), topic.maxLagMillis(), topic.minDirtyRatio());
        return LogPolicy.of(
                new SegmentLimits(topic.segmentBytes(), topic.segmentMillis()),
                topic.deletes() ? Optional.of(retention) : Optional.empty(),
                topic.compacts() ? Optional.of(compaction) : Optional.empty());
    }

    private static ClusterView viewOf(ClusterImage image, int nodeId, OptionalLong ownEpoch) {
        Map<Integer, Long> live = new HashMap<>();
        for (NodeInfo node : image.nodes()) {
            if (!node.fenced() && node.id() != nodeId) {
                live.put(node.id(), node.epoch());
            }
        }
        ownEpoch.ifPresent(epoch -> live.put(nodeId, epoch));
        Set<Integer> stopping = image.nodes().stream()
                .filter(node -> !node.fenced() && node.state().stopping())
                .map(NodeInfo::id)
                .collect(Collectors.toUnmodifiableSet());
        return new ClusterView(image.version(), Map.copyOf(live), stopping);
    }
}
