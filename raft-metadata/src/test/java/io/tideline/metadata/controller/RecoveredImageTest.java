package io.tideline.metadata.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.topic.NewPartitions;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.replica.ReplicaFlags;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RecoveredImageTest {
    @Test
    void nothingThatTheLostDecisionsGaveOutIsGivenAgain() {
        Cluster cluster = Cluster.of(3);
        PartitionId orders = cluster.createOn("orders", 2, 3);
        ClusterImage survivors = cluster.image();
        cluster.fence(2);
        cluster.start(2);
        cluster.grow("orders", 2);
        ClusterImage lost = cluster.image();

        ClusterImage recovered = RecoveredImage.of(survivors, 1, 1);

        assertThat(recovered.version()).isGreaterThan(lost.version());
        PartitionMetadata partition = recovered.partition(orders).orElseThrow();
        assertThat(partition.leaderEpoch())
                .isGreaterThan(lost.partition(orders).orElseThrow().leaderEpoch());
        assertThat(partition.leader()).isEqualTo(PartitionMetadata.NO_LEADER);
        assertThat(partition.flags().doubted()).containsExactly(2, 3);

        // Node 2's folder knows only the process that the lost decisions registered.
        FolderHistory folder = new FolderHistory(
                List.of(lost.node(2).orElseThrow().incarnation()), FolderHistory.Condition.CLEAN, lost.version());
        ClusterImage next = after(
                recovered,
                NodeRegistrations.register(
                        recovered,
                        Set.of(1),
                        cluster.newProcess(2, Cluster.ID, folder, false),
                        Optional.empty(),
                        new Upgrades(Duration.ZERO, new Random(1))));
        assertThat(next.node(2).orElseThrow().epoch())
                .isGreaterThan(lost.node(2).orElseThrow().epoch());
        assertThat(next.partition(orders)).contains(partition);

        next = after(next, TopicGrowth.decide(next, Set.of(1), cluster.growth(new NewPartitions("orders", 2, null))));
        assertThat(next.topic("orders").orElseThrow().partitions().get(1).leaderEpoch())
                .isGreaterThan(
                        lost.topic("orders").orElseThrow().partitions().get(1).leaderEpoch());
    }

    @Test
    void aReplicaThatHadLostRecordsMayHaveCaughtUpSince() {
        Cluster cluster = Cluster.of(3);
        PartitionId orders = cluster.createOn("orders", 1, 2);
        cluster.register(cluster.newProcess(2, FolderHistory.Condition.LOST));
        assertThat(cluster.partition(orders).flags().lost()).containsExactly(2);

        ReplicaFlags recovered = RecoveredImage.of(cluster.image(), 1, 1)
                .partition(orders)
                .orElseThrow()
                .flags();

        assertThat(recovered).returns(List.of(), ReplicaFlags::lost).returns(List.of(1, 2), ReplicaFlags::doubted);
    }

    private static ClusterImage after(ClusterImage image, Decision<?> decision) {
        for (MetadataRecord record : decision.records()) {
            image = image.with(record);
        }
        return image;
    }

    @Test
    void nodeThatHasSeenALostDecisionIsNotTakenToHaveAnotherHistory() {
        Cluster other = Cluster.of(3);
        ClusterImage survivors = other.image();
        other.replaceController();
        other.fence(3);

        assertThat(RecoveredImage.of(survivors, 1, 1)
                        .history()
                        .lacks(other.image().history().point()))
                .isFalse();
    }
}
