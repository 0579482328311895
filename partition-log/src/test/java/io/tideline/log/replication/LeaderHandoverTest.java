package io.tideline.log.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.log.fake.MemoryDisk;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.replica.ReplicaReport;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class LeaderHandoverTest {
    private final TestCluster cluster = new TestCluster(1, 60_000);
    private final TestNode a = cluster.a;
    private final TestNode b = cluster.b;
    private final TestNode c = cluster.c;

    @Test
    void aLeaderIsDrainedOnlyOnceAllThatItTookIsCommitted() {
        cluster.hold(a, c);
        TestNode.Write write = a.write("under way");
        ask(true);
        cluster.pass(500);
        assertThat(a.reports).isEmpty();

        cluster.resume(a, c);

        assertThat(write.outcome).isEqualTo(CommitOutcome.COMMITTED);
        assertThat(a.reports).containsExactly(ReplicaReport.Kind.DRAINED);
    }

    @Test
    void aDrainingLeaderRefusesRecordsAndHoldsTheAnswerUntilTheEpochEnds() {
        ask(true);
        TestNode.Write refused = a.write("too late");
        AtomicInteger answers = new AtomicInteger();
        a.leader().awaitHandover(answers::incrementAndGet);
        cluster.pass(1_000);
        assertThat(((AppendResult.Refused) refused.result).refusal().error())
                .isEqualTo(ErrorCode.NOT_LEADER_OR_FOLLOWER);
        assertThat(answers).hasValue(0);
        assertThat(a.reports).hasSizeGreaterThan(1).containsOnly(ReplicaReport.Kind.DRAINED);

        cluster.elect(b);

        assertThat(answers).hasValue(1);
        assertThat(a.values()).isEmpty();
    }

    @Test
    void aLeaderThatHearsNothingTakesRecordsAgainAndSaysSo() {
        ask(true);
        AtomicInteger answers = new AtomicInteger();
        a.leader().awaitHandover(answers::incrementAndGet);

        cluster.pass(2_100);

        assertThat(answers).hasValue(1);
        assertThat(a.reports).last().isEqualTo(ReplicaReport.Kind.NOT_DRAINED);
        assertThat(a.write("taken").outcome).isEqualTo(CommitOutcome.COMMITTED);
        assertThat(a.leader().isHandingOver())
                .as("its earlier report may yet be acted on")
                .isTrue();
    }

    @Test
    void aHandoverThatIsCalledOffLeavesNothingBehind() {
        ask(true);
        cluster.pass(1_900);
        ask(false);
        assertThat(a.write("taken").outcome).isEqualTo(CommitOutcome.COMMITTED);

        ask(true);
        cluster.pass(1_000);

        assertThat(a.reports).containsOnly(ReplicaReport.Kind.DRAINED);
    }

    @Test
    void aFollowerThatIsStoppingLeavesTheIsrAndStaysOut() {
        cluster.controller.setStopping(3);
        cluster.settle();
        a.write("without it");
        cluster.pass(1_000);

        assertThat(cluster.controller.isr()).containsExactly(1, 2);
        assertThat(cluster.proposals).hasSize(1);
    }

    @Test
    void followersThatAreStoppingLeaveOnlyDownToTheMinimum() {
        cluster.controller.setStopping(2, 3);
        cluster.pass(500);

        assertThat(cluster.controller.isr()).hasSize(2);
        assertThat(a.write("still taken").outcome).isEqualTo(CommitOutcome.COMMITTED);
    }

    @Test
    void aClusterThatStopsAsAWholeKeepsItsIsr() {
        cluster.controller.setStopping(1, 2, 3);
        cluster.pass(500);

        assertThat(cluster.proposals).isEmpty();
    }

    @Test
    void afterAnUncleanElectionAFollowerGivesUpWhatWasLost() {
        a.write("everywhere");
        cluster.kill(c);
        a.write("lost");
        cluster.pass(300);
        cluster.kill(a);
        cluster.controller.fence(2);
        cluster.controller.minInSync = 1;
        cluster.start(c);
        cluster.controller.electUncleanly(3);
        cluster.settle();
        c.write("instead");

        b.register();
        cluster.pass(500);

        assertThat(b.values()).containsExactly("everywhere", "instead");
        assertThat(b.reports).doesNotContain(ReplicaReport.Kind.LEADER_LACKS_RECORDS);
        assertThat(cluster.controller.isr()).contains(2);
    }

    @Test
    void memberOnACopyFromBeforeAnUncleanElectionDoesNotBringBackWhatWasLost() {
        a.write("everywhere");
        cluster.kill(c);
        a.write("lost");
        cluster.pass(300);
        b.life.checkpoint();
        MemoryDisk backup = b.disk.backUp();
        cluster.kill(a);
        cluster.controller.fence(2);
        cluster.controller.minInSync = 1;
        cluster.start(c);
        cluster.controller.electUncleanly(3);
        cluster.settle();
        c.write("instead");
        b.register();
        cluster.pass(500);
        cluster.controller.minInSync = 2;

        cluster.kill(b);
        b.disk = backup;
        cluster.start(b);
        cluster.pass(500);

        assertThat(b.reports).doesNotContain(ReplicaReport.Kind.LEADER_LACKS_RECORDS);
        assertThat(b.values()).containsExactly("everywhere", "instead");
    }

    @Test
    void nothingCommitsOnceTheMinimumIsRaisedAboveTheIsr() {
        cluster.kill(c);
        cluster.hold(a, b);
        a.write("on two replicas");
        cluster.controller.minInSync = 3;
        cluster.controller.setIsr(1, 2);
        cluster.settle();
        cluster.resume(a, b);
        assertThat(a.highWatermark()).isZero();

        cluster.start(c);
        cluster.pass(200);
        assertThat(a.highWatermark()).isOne();
    }

    @Test
    void aFollowerServesReadsOnlyWhileItIsInSyncAndSubscribed() {
        PartitionId partition = b.log().name().partition();
        AtomicInteger wakings = new AtomicInteger();
        ReplicaRole follower = c.replicas.readableFollower(partition);
        follower.watch(wakings::incrementAndGet);
        a.write("first");
        cluster.pass(200);
        assertThat(wakings).hasValue(1);

        cluster.controller.setStopping(3);
        cluster.settle();
        assertThat(follower.servesReads()).isFalse();
        assertThat(wakings).hasValueGreaterThan(1);
        assertThat(b.replicas.readableFollower(partition)).isNotNull();

        cluster.kill(a);
        assertThat(b.replicas.readableFollower(partition)).isNull();
    }

    private void ask(boolean asked) {
        cluster.controller.askForHandover(asked);
        cluster.settle();
    }
}
