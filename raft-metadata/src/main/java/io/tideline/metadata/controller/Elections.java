package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.replica.ReplicaFlags;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;

/**
 * Elects a new leader for each partition whose leader is fenced or can no longer be trusted. It looks at the image
 * alone, never at the event that led to it, so a new controller can finish whatever the last one began.
 *
 * <p>It never shrinks an ISR. That is left to a leader, which thereby proves that it is alive: when nodes fail
 * together, the controller would drop them one by one, and be left with whichever it happened to miss last.
 */
public final class Elections {
    private static final int MIN_LOGS_COMPARED = 2;

    private Elections() {}

    static List<MetadataRecord> settleAll(ClusterImage image) {
        DecisionBuilder draft = new DecisionBuilder(image);
        for (Topic topic : image.topics()) {
            int index = 0;
            for (PartitionMetadata partition : topic.partitions()) {
                settle(draft, new PartitionId(topic.id(), index++), partition);
            }
        }
        return draft.records();
    }

    static void settlePartitionsOf(DecisionBuilder draft, int nodeId) {
        draft.image().load(nodeId).replicas().forEach(id -> settle(draft, id));
    }

    static void settle(DecisionBuilder draft, PartitionId id) {
        settle(draft, id, draft.image().partition(id).orElseThrow());
    }

    /**
     * The ISR members that are down and that a partition with no leader waits for. It is empty once enough members that
     * restarted uncleanly are up for the most complete of their logs to be trusted. That takes two, since either may
     * have lost its tail unnoticed, or else all that are left.
     */
    public static List<Integer> awaited(ClusterImage image, PartitionId id) {
        PartitionMetadata partition = image.partition(id).orElseThrow();
        List<Integer> members = partition.isr().stream()
                .filter(node -> !partition.flags().lost().contains(node))
                .toList();
        List<Integer> down =
                members.stream().filter(node -> !image.isLive(node)).toList();
        int needed = MIN_LOGS_COMPARED;
        if (image.voters().filter(voters -> voters.recoveries() > 0).isPresent()) {
            // Recovering the quorum puts every replica in the ISR, though a committed record may be on only
            // min.insync.replicas of them. So enough logs must be compared to include at least one of those.
            int minimum = image.topic(id.topicId()).orElseThrow().minInSyncReplicas(partition, image);
            needed = Math.max(needed, partition.isr().size() - minimum + 1);
        }
        return partition.leader() != PartitionMetadata.NO_LEADER || members.size() - down.size() >= needed
                ? List.of()
                : down;
    }

    /** Whether an operator can have the partition handed to its preferred leader now. */
    public static boolean mayPreferredLead(ClusterImage image, PartitionMetadata partition) {
        return electable(image, partition)
                .anyMatch(node -> node.id() == partition.preferred()
                        && node.state().wantsToLead()
                        && !partition.flags().damaged().contains(node.id()));
    }

    /** The best ISR member to take over from the present leader: healthy if possible, and then the least busy. */
    static Optional<NodeInfo> successor(ClusterImage image, PartitionMetadata partition) {
        return electable(image, partition)
                .filter(node -> node.id() != partition.leader() || node.epoch() != partition.leaderNodeEpoch())
                .min(bestFirst(partition, node -> image.load(node).leading()));
    }

    /** The live ISR members that are sure to hold every committed record. */
    static Stream<NodeInfo> electable(ClusterImage image, PartitionMetadata partition) {
        return partition.replicas().stream()
                .filter(id -> partition.isr().contains(id)
                        && image.isLive(id)
                        && partition.flags().isTrusted(id))
                .map(id -> image.node(id).orElseThrow());
    }

    static Comparator<NodeInfo> bestFirst(PartitionMetadata partition, IntUnaryOperator leading) {
        ReplicaFlags flags = partition.flags();
        return Comparator.<NodeInfo>comparingInt(node -> flags.yielded().indexOf(node.id()))
                .thenComparing(node -> flags.damaged().contains(node.id()))
                .thenComparing(node -> node.state().stopping())
                .thenComparing(node -> !node.steady())
                .thenComparing(node -> !node.state().wantsToLead())
                .thenComparingInt(node -> leading.applyAsInt(node.id()))
                .thenComparingInt(node -> partition.replicas().indexOf(node.id()));
    }

    private static void settle(DecisionBuilder draft, PartitionId id, PartitionMetadata now) {
        ClusterImage image = draft.image();
        ReplicaFlags flags = now.flags();
        if (!image.isLive(now.leader(), now.leaderNodeEpoch()) || !flags.isTrusted(now.leader())) {
            Optional<NodeInfo> elected = successor(image, now);
            if (elected.isPresent() || now.leader() != PartitionMetadata.NO_LEADER) {
                draft.change(id, now.ledBy(elected, flags));
            }
        } else if (flags.damaged().contains(now.leader())) {
            // A damaged leader stays if no undamaged replica can take over, as only reads of the damaged batches fail.
            successor(image, now)
                    .filter(node -> !flags.damaged().contains(node.id())
                            && !flags.yielded().contains(node.id()))
                    .ifPresent(node -> draft.change(id, now.ledBy(Optional.of(node), flags)));
        }
    }
}
