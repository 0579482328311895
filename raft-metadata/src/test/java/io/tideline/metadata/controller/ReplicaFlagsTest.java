package io.tideline.metadata.controller;

import static io.tideline.protocol.replica.ReplicaReport.Kind.CANDIDATE;
import static io.tideline.protocol.replica.ReplicaReport.Kind.CANNOT_LEAD;
import static io.tideline.protocol.replica.ReplicaReport.Kind.DAMAGED;
import static io.tideline.protocol.replica.ReplicaReport.Kind.IMPATIENT_CANDIDATE;
import static io.tideline.protocol.replica.ReplicaReport.Kind.LEADER_LACKS_RECORDS;
import static io.tideline.protocol.replica.ReplicaReport.Kind.REPAIRED;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.records.FenceCause;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.records.NodeRecord;
import io.tideline.metadata.topic.TopicSpec;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.replica.ReplicaFlags;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who may lead after restarts, losses, damage and sickness. */
class ReplicaFlagsTest {
    private final Cluster cluster = Cluster.of(3);
    private final PartitionId orders = cluster.createOn("orders", 1, 2, 3);

    @Test
    void lastLiveMemberThatReturnsEmptyIsNotElected() {
        List.of(3, 2, 1).forEach(cluster::fence);
        cluster.register(cluster.newProcess(1, Cluster.ID, FolderHistory.NEW, false));
        cluster.report(1, orders, IMPATIENT_CANDIDATE, -1, 0);
        assertThat(leader()).isEqualTo(PartitionMetadata.NO_LEADER);

        cluster.start(2);
        assertThat(leader()).isEqualTo(2);
        cluster.propose(2, cluster.proposal(orders, 1, 2));
        cluster.fence(2);
        assertThat(leader()).isOne();
    }

    @Test
    void yesterdaysBackupHasLostRecordsThoughItWasStoppedCleanly() {
        FolderHistory backup = cluster.newProcess(1).history();
        cluster.start(1);
        cluster.fence(1);
        cluster.register(cluster.newProcess(1, Cluster.ID, backup, false));

        assertThat(flags().lost()).containsExactly(1);
    }

    @Test
    void folderThatNeverNotedItsLastRegistrationIsDoubtedAndNotLost() {
        Registration shortLived = cluster.newProcess(1);
        cluster.register(shortLived);
        cluster.register(cluster.newProcess(1, Cluster.ID, shortLived.history(), false));

        assertThat(flags()).isEqualTo(ReplicaFlags.NONE.withDoubted(1));
    }

    @Test
    void voterOnAnOldCopyOfItsFolderMustGiveUpItsSeatFirst() {
        Cluster voters = new Cluster(Set.of(1, 2, 3), 1 << 20);
        voters.start(1);
        voters.fence(1);

        assertThat(voters.register(voters.newProcess(1, Cluster.ID, FolderHistory.NEW, true))
                        .verdict())
                .isEqualTo(RegistrationResult.Verdict.UNSEAT);
        assertThat(voters.image().isLive(1)).isFalse();
    }

    @Test
    void memberThatStoppedCleanlyIsPreferredToOneThatDidNot() {
        List.of(3, 2, 1).forEach(cluster::fence);
        crashAndStart(1);
        cluster.report(1, orders, CANDIDATE, 0, 10);
        assertThat(leader()).isEqualTo(PartitionMetadata.NO_LEADER);

        cluster.start(3);
        assertThat(leader()).isEqualTo(3);
    }

    @Test
    void afterAPowerCutEverywhereTheGreatestLogLeads() {
        List.of(1, 2, 3).forEach(this::crashAndStart);
        cluster.report(1, orders, CANDIDATE, 4, 90);
        cluster.report(3, orders, IMPATIENT_CANDIDATE, 5, 70);
        assertThat(leader()).isEqualTo(PartitionMetadata.NO_LEADER);

        cluster.report(2, orders, CANDIDATE, 5, 80);
        assertThat(leader()).isEqualTo(2);
        assertThat(flags().doubted()).containsExactly(1, 3);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void ofLogsThatEndAlikeTheOneThatHasDeletedMostLeads(int trimmed) {
        List.of(1, 2, 3).forEach(this::crashAndStart);

        List.of(1, 2, 3).forEach(node -> cluster.report(node, orders, CANDIDATE, 0, 9, node == trimmed ? 5 : 0));

        assertThat(leader()).isEqualTo(trimmed);
    }

    @Test
    void twoMembersThatRestartedUncleanlyNeedNoThird() {
        List.of(1, 2).forEach(this::crashAndStart);
        cluster.fence(3);
        cluster.report(1, orders, CANDIDATE, 0, 10);
        assertThat(leader()).isEqualTo(PartitionMetadata.NO_LEADER);

        cluster.report(2, orders, CANDIDATE, 0, 9);

        assertThat(leader()).isOne();
    }

    @Test
    void oneMemberThatRestartedUncleanlyWaitsForTheOtherHoweverLong() {
        cluster.propose(1, cluster.proposal(orders, 1, 2));
        List.of(2, 1).forEach(cluster::fence);
        crashAndStart(1);

        cluster.report(1, orders, IMPATIENT_CANDIDATE, 0, 5);
        cluster.report(3, orders, IMPATIENT_CANDIDATE, 0, 3);
        cluster.pass(60_000);
        assertThat(leader()).isEqualTo(PartitionMetadata.NO_LEADER);
        assertThat(Elections.awaited(cluster.image(), orders)).containsExactly(2);

        crashAndStart(2);
        cluster.report(2, orders, CANDIDATE, 0, 10);
        assertThat(leader()).isEqualTo(2);
    }

    @Test
    void topicThatAllowsUncleanElectionsWaitsOnlySoLongAndOwnsUpToIt() {
        PartitionId audit = new PartitionId(
                cluster.create(new TopicSpec(
                                "audit",
                                -1,
                                -1,
                                Map.of(0, List.of(1, 2)),
                                Map.of("unclean.leader.election.enable", "true")))
                        .id(),
                0);
        List.of(2, 1).forEach(cluster::fence);
        crashAndStart(1);

        cluster.report(1, audit, CANDIDATE, 0, 5);
        assertThat(cluster.partition(audit).leader()).isEqualTo(PartitionMetadata.NO_LEADER);

        cluster.report(1, audit, IMPATIENT_CANDIDATE, 0, 5);
        assertThat(cluster.partition(audit))
                .returns(1, PartitionMetadata::leader)
                .returns(cluster.partition(audit).leaderEpoch(), PartitionMetadata::uncleanEpoch);
    }

    @Test
    void afterARecoveryOfTheQuorumEveryReplicaThatAloneMayHaveARecordIsAwaited() {
        PartitionId audit = new PartitionId(
                cluster.create(new TopicSpec("audit", 1, 3, Map.of(), Map.of("min.insync.replicas", "1")))
                        .id(),
                0);
        ClusterImage image = RecoveredImage.of(cluster.image(), 1, 1);

        for (int node : List.of(1, 2)) {
            NodeRecord live = image.node(node).orElseThrow().encode().toBuilder()
                    .setFenced(false)
                    .build();
            image = image.with(MetadataRecord.newBuilder().setNode(live).build());
        }

        assertThat(Elections.awaited(image, orders)).isEmpty();
        assertThat(Elections.awaited(image, audit)).containsExactly(3);
    }

    @Test
    void damagedReplicaLeadsOnlyWhileNoOtherIsBetterOff() {
        cluster.report(2, orders, DAMAGED, 0, 0);
        cluster.report(1, orders, DAMAGED, 0, 0);
        assertThat(leader()).isEqualTo(3);

        cluster.report(3, orders, DAMAGED, 0, 0);
        assertThat(leader()).isEqualTo(3);
        cluster.report(2, orders, REPAIRED, 0, 0);
        assertThat(leader()).isEqualTo(2);
    }

    @Test
    void leaderThatLacksCommittedRecordsIsDeposedByAMemberThatHasThem() {
        cluster.report(2, orders, LEADER_LACKS_RECORDS, 0, 10);

        assertThat(leader()).isEqualTo(2);
        assertThat(flags().lost()).containsExactly(1);
    }

    @Test
    void leadershipThatIsGivenUpGoesRoundAllMembers() {
        List<Integer> leaders = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            cluster.report(leader(), orders, CANNOT_LEAD, 0, 0);
            leaders.add(leader());
        }

        assertThat(leaders).containsExactly(2, 3, 1, 2);
    }

    @Test
    void sickNodeIsPassedOverUntilItIsSteady() {
        cluster.controller.fence(2, cluster.epochOf(2), FenceCause.FENCE_CAUSE_STALLED);
        cluster.log.commitAll();
        cluster.start(2);
        cluster.fence(1);
        assertThat(leader()).isEqualTo(3);
        assertThat(cluster.partition(cluster.createOn("audit", 2, 3)).leader()).isEqualTo(3);

        cluster.controller.markSteady(2, cluster.epochOf(2), false);
        assertThat(cluster.partition(cluster.createOn("later", 2, 3)).leader()).isEqualTo(2);
    }

    private void crashAndStart(int node) {
        cluster.register(cluster.newProcess(node, FolderHistory.Condition.UNCLEAN));
    }

    private int leader() {
        return cluster.partition(orders).leader();
    }

    private ReplicaFlags flags() {
        return cluster.partition(orders).flags();
    }
}
