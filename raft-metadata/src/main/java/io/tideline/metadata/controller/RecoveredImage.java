package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.VoterSet;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.records.NodeRecord;
import io.tideline.metadata.records.PartitionState;
import io.tideline.metadata.records.StoredNodeState;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;

/**
 * The metadata with which one voter goes on after most were lost. Nodes may have acted on later decisions that it never
 * heard of. So every epoch and version jumps past what those can have used, and no recorded ISR is trusted.
 */
public final class RecoveredImage {
    /** Stands for the process of a node that may have registered again in the lost decisions. */
    static final UUID UNKNOWN_PROCESS = new UUID(0, 0);

    private static final long VERSION_LEAP = 1L << 32;
    private static final int LEADER_EPOCH_LEAP = 1_000_000;
    private static final int PARTITION_VERSION_LEAP = 10_000_000;

    private static final long NODE_EPOCH_LEAP = 100_000;

    private RecoveredImage() {}

    /** {@code voter} becomes the only one. */
    public static ClusterImage of(ClusterImage survivors, int voter, int recoveries) {
        ClusterImage image = ClusterImage.blank(survivors.clusterId(), survivors.version() + VERSION_LEAP);
        for (Iterator<MetadataRecord> records = survivors.records(); records.hasNext(); ) {
            MetadataRecord.Builder record = records.next().toBuilder();
            if (record.hasNode()) {
                fence(record.getNodeBuilder());
            } else if (record.hasTopic()) {
                record.getTopicBuilder().getPartitionsBuilderList().forEach(RecoveredImage::doubt);
            }
            // Nodes may have seen terms that this voter has not, and are to be let in all the same.
            image = record.hasTerm() ? image : image.with(record.build());
        }
        return image.with(MetadataRecord.newBuilder()
                .setVoters(VoterSet.of(List.of(voter), recoveries).encode())
                .build());
    }

    /** For a partition that is added to a topic: a lost decision may have added it before, and a node may have its log. */
    static int firstLeaderEpoch(ClusterImage image) {
        return image.voters().map(VoterSet::recoveries).orElse(0) * LEADER_EPOCH_LEAP;
    }

    private static void fence(NodeRecord.Builder node) {
        node.setEpoch(node.getEpoch() + NODE_EPOCH_LEAP).setFenced(true);
        if (node.getState().getDuty() != StoredNodeState.Duty.RETIRED) {
            node.setIncarnation(Ids.encode(UNKNOWN_PROCESS));
        }
    }

    /** Any replica may have caught up, and any may have left the ISR, so the leader is found by comparing all their logs. */
    private static void doubt(PartitionState.Builder partition) {
        List<Integer> replicas = List.copyOf(partition.getReplicasList());

        partition
                .setLeader(PartitionMetadata.NO_LEADER)
                .setLeaderNodeEpoch(PartitionMetadata.NO_NODE_EPOCH)
                .setLeaderEpoch(Math.addExact(partition.getLeaderEpoch(), LEADER_EPOCH_LEAP))
                .setVersion(Math.addExact(partition.getVersion(), PARTITION_VERSION_LEAP))
                .clearSuccessor()
                .clearYielded()
                .clearIsr()
                .addAllIsr(replicas)
                .clearLost()
                .clearDoubted()
                .addAllDoubted(replicas);
    }
}
