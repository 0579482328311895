package io.tideline.metadata.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.records.FenceCause;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.ProducerIdLayout;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class NodeRegistrationsTest {
    private final Cluster cluster = Cluster.of(3);

    @Test
    void leaderThatRestartsUnnoticedLeadsOnlyUnderANewLeaderEpoch() {
        PartitionId sole = cluster.createOn("sole", 1);
        PartitionMetadata before = cluster.partition(sole);

        long nodeEpoch = cluster.start(1);

        PartitionMetadata after = cluster.partition(sole);
        assertThat(after.leader()).isEqualTo(1);
        assertThat(after.leaderNodeEpoch()).isEqualTo(nodeEpoch);
        assertThat(after.leaderEpoch()).isGreaterThan(before.leaderEpoch());
    }

    @Test
    void leaderThatRestartsUnnoticedGivesWay() {
        PartitionId orders = cluster.createOn("orders", 1, 2, 3);

        cluster.start(1);

        assertThat(cluster.partition(orders))
                .isEqualTo(new PartitionMetadata(List.of(1, 2, 3), List.of(1, 2, 3), 2, 1, cluster.epochOf(2), 1)
                        .pinned());
    }

    @Test
    void losingAFollowerLeavesTheLeaderEpochAlone() {
        PartitionId orders = cluster.createOn("orders", 1, 2, 3);

        cluster.fence(2);

        assertThat(cluster.partition(orders))
                .isEqualTo(new PartitionMetadata(List.of(1, 2, 3), List.of(1, 2, 3), 1, 0, cluster.epochOf(1), 0)
                        .pinned());
    }

    @Test
    void partitionWaitsForAnIsrMemberRatherThanElectAnOutsider() {
        PartitionId orders = cluster.createOn("orders", 1, 2, 3);
        cluster.propose(1, cluster.proposal(orders, 1, 2));
        List.of(3, 2, 1).forEach(cluster::fence);

        cluster.start(3);
        assertThat(cluster.partition(orders).leader()).isEqualTo(PartitionMetadata.NO_LEADER);

        cluster.start(2);
        assertThat(cluster.partition(orders).leader()).isEqualTo(2);
    }

    @Test
    void leadershipsOfAFencedNodeSpreadEvenlyOverTheSurvivors() {
        cluster.create("orders", 12, 3);

        cluster.fence(1);

        assertThat(cluster.topic("orders").partitions().stream()
                        .collect(Collectors.groupingBy(PartitionMetadata::leader, Collectors.counting())))
                .isEqualTo(Map.of(2, 6L, 3, 6L));
    }

    @Test
    void registrationSentTwiceTakesOneEpochButAFencedProcessGetsANewOne() {
        Registration process = cluster.newProcess(4);
        cluster.register(process);
        long first = cluster.epochOf(4);

        cluster.register(process);
        assertThat(cluster.epochOf(4)).isEqualTo(first);

        cluster.fence(4);
        cluster.register(process);
        assertThat(cluster.epochOf(4)).isGreaterThan(first);
        assertThat(cluster.image().isLive(4)).isTrue();
    }

    @Test
    void lateRegistrationOfAnEarlierProcessOustsNobody() {
        Registration earlier = cluster.newProcess(2);
        Registration newer = cluster.newProcess(2);
        cluster.register(newer);
        cluster.register(earlier);

        assertThat(cluster.image().node(2).orElseThrow().incarnation()).isEqualTo(newer.incarnation());
    }

    @Test
    void lateFencingOfAnOldEpochSparesTheNewOne() {
        long old = cluster.epochOf(2);
        cluster.start(2);

        cluster.controller.fence(2, old, FenceCause.FENCE_CAUSE_SILENT);
        cluster.log.commitAll();

        assertThat(cluster.image().isLive(2)).isTrue();
    }

    @Test
    void noRegistrationSharesItsProducerIdsWithANodeThatHasRunForLong() {
        Set<Long> slots = Set.of(cluster.epochOf(1), cluster.epochOf(3));

        for (int restart = 0; restart < ProducerIdLayout.SLOTS + 3; restart++) {
            assertThat(cluster.start(2) % ProducerIdLayout.SLOTS).isNotIn(slots);
        }
    }

    @Test
    void secondProcessOnAnotherFolderWaitsWhileTheFirstIsLive() {
        assertRefused(cluster.newProcess(2, Cluster.ID, FolderHistory.NEW, false), "another data folder");
    }

    @Test
    void nodeOfAnotherClusterIsRefused() {
        assertRefused(cluster.newProcess(4, "elsewhere", FolderHistory.NEW, false), "belongs to cluster 'elsewhere'");
    }

    @Test
    void nodeThatHasSeenNewerMetadataIsRefused() {
        FolderHistory ahead =
                cluster.newProcess(2).history().having(cluster.image().version() + 1);
        assertRefused(cluster.newProcess(2, Cluster.ID, ahead, false), "newer than the cluster's metadata");
    }

    private void assertRefused(Registration registration, String reason) {
        long version = cluster.image().version();

        assertThat(cluster.register(registration).reason()).contains(reason);
        assertThat(cluster.image().version()).isEqualTo(version);
    }
}
