package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.NodeState;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.records.Id;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.records.PartitionRecord;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.PartitionId;
import java.util.List;

/**
 * What every record that the controller decides on must keep true. A record that fails stops this node before it is offered
 * to the log, from where it would reach every other. Records that are already stored are not checked again.
 */
final class RecordInvariants {
    private RecordInvariants() {}

    /** {@code after} is {@code before} with the record, which {@link ClusterImage#with} has checked in its own ways. */
    static void check(ClusterImage before, MetadataRecord record, ClusterImage after) {
        switch (record.getChangeCase()) {
            case PARTITION -> {
                PartitionRecord changed = record.getPartition();
                PartitionId id = new PartitionId(Ids.decode(changed.getTopicId()), changed.getIndex());
                checkChange(
                        before.partition(id).orElseThrow(), after.partition(id).orElseThrow(), after);
            }
            case TOPIC -> checkNewPartitions(after, record.getTopic().getTopicId(), 0);
            case TOPIC_GROWTH ->
                checkNewPartitions(
                        after,
                        record.getTopicGrowth().getTopicId(),
                        record.getTopicGrowth().getFirstIndex());
            case NODE ->
                checkRegistration(
                        before, after.node(record.getNode().getNodeId()).orElseThrow());
            case NODE_STATE ->
                checkRetirement(
                        after, after.node(record.getNodeState().getNodeId()).orElseThrow());
            case VOTERS ->
                Invariant.check(!after.voters().orElseThrow().target().isEmpty(), "a change leaves no voter");
            default -> {}
        }
    }

    private static void checkNewPartitions(ClusterImage image, Id topicId, int firstIndex) {
        List<PartitionMetadata> partitions =
                image.topic(Ids.decode(topicId)).orElseThrow().partitions();
        for (PartitionMetadata partition : partitions.subList(firstIndex, partitions.size())) {
            checkReplicas(partition);
            checkLeaderIsLive(partition, image);
        }
    }

    private static void checkChange(PartitionMetadata was, PartitionMetadata now, ClusterImage image) {
        checkReplicas(now);
        if (now.leaderEpoch() == was.leaderEpoch()) {
            Invariant.check(
                    now.leader() == was.leader() && now.leaderNodeEpoch() == was.leaderNodeEpoch(),
                    "a leader changed within a leader epoch");
            for (int member : now.isr()) {
                Invariant.check(was.isr().contains(member) || image.isLive(member), "a fenced node joined an ISR");
            }
        } else if (now.leader() != was.leader() && now.leader() != PartitionMetadata.NO_LEADER) {
            checkLeaderIsLive(now, image);
            boolean wasEligible =
                    was.isr().contains(now.leader()) && !was.flags().lost().contains(now.leader());
            Invariant.check(
                    wasEligible || now.uncleanEpoch() == now.leaderEpoch(),
                    "a replica that may lack committed records won a clean election");
        }
    }

    private static void checkReplicas(PartitionMetadata partition) {
        List<Integer> isr = partition.isr();
        Invariant.check(isDistinct(partition.replicas()) && isDistinct(isr), "a partition names a replica twice");
        Invariant.check(!isr.isEmpty(), "an ISR is empty");
        Invariant.check(partition.replicas().containsAll(isr), "an ISR member is not a replica");
        Invariant.check(
                partition.leader() == PartitionMetadata.NO_LEADER || isr.contains(partition.leader()),
                "a leader is not in its ISR");
    }

    private static void checkLeaderIsLive(PartitionMetadata partition, ClusterImage image) {
        Invariant.check(
                image.isLive(partition.leader(), partition.leaderNodeEpoch()), "a new leader's node epoch is not live");
    }

    private static void checkRegistration(ClusterImage before, NodeInfo node) {
        NodeInfo earlier = before.node(node.id()).orElse(null);
        if (earlier != null && earlier.epoch() == node.epoch()) {
            Invariant.check(
                    earlier.fenced() == node.fenced() && earlier.incarnation().equals(node.incarnation()),
                    "a node epoch was revived or given to another process");
            return;
        }
        Invariant.check(earlier == null || earlier.fenced(), "a node registered while its last epoch was live");
        Invariant.check(
                before.nodesAndRetired().stream().allMatch(other -> other.epoch() < node.epoch()),
                "a new node epoch is not the greatest");
    }

    private static void checkRetirement(ClusterImage image, NodeInfo node) {
        Invariant.check(
                node.state().duty() != NodeState.Duty.RETIRED
                        || (node.fenced() && image.load(node.id()).replicas().isEmpty()),
                "a retired node is live or has replicas");
    }

    /** These lists are short, and a failover checks one for each of a node's partitions. */
    private static boolean isDistinct(List<Integer> nodes) {
        for (int i = 1; i < nodes.size(); i++) {
            if (nodes.indexOf(nodes.get(i)) != i) {
                return false;
            }
        }
        return true;
    }
}
