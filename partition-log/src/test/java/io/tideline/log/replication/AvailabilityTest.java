package io.tideline.log.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.log.fake.Batches;
import io.tideline.log.fake.MemoryDisk;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.peer.PeerApi;
import io.tideline.protocol.replica.ReplicaFlags;
import io.tideline.protocol.replica.ReplicaReport;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Cut links and full disks, under a lag limit that is too long to be of help. */
class AvailabilityTest {
    private final TestCluster cluster = new TestCluster(1, 60_000);
    private final TestNode a = cluster.a;
    private final TestNode b = cluster.b;
    private final TestNode c = cluster.c;

    @Test
    void aFollowerThatFallsSilentLeavesAfterTwoSeconds() {
        cluster.hold(a, c);
        TestNode.Write write = a.write("first");
        cluster.pass(2_300);

        assertThat(write.outcome).isEqualTo(CommitOutcome.COMMITTED);
        assertThat(a.reports).isEmpty();
    }

    @Test
    void aNodeServesNoCallBeforeItsFirstMetadata() {
        cluster.kill(c);
        c.metadata.hold();
        cluster.start(c);
        c.calls().serve(PeerApi.QUERY, (request, answer) -> answer.accept(request));
        List<Boolean> answered = new ArrayList<>();
        Runnable ask = () -> a.calls()
                .ask(c.id, PeerApi.QUERY, ByteBuffer.allocate(1), 500, answer -> answered.add(answer.isPresent()));

        ask.run();
        cluster.pass(1_000);
        c.metadata.resume();
        cluster.settle();
        ask.run();
        cluster.pass(1_000);

        assertThat(answered).containsExactly(false, true);
    }

    @Test
    void aLeaderThatReachesNoFollowerAsksToBeReplaced() {
        cluster.hold(a, b);
        cluster.hold(a, c);
        a.write("first");
        cluster.pass(2_400);

        assertThat(a.reports).containsOnly(ReplicaReport.Kind.CANNOT_LEAD);
    }

    @Test
    void theSuccessorOfALeaderThatYieldedDoesNotWaitLongForIt() {
        cluster.hold(a, b);
        cluster.controller.mark(new ReplicaFlags(List.of(), List.of(), List.of(1), List.of()));
        cluster.elect(b);
        TestNode.Write write = b.write("first");
        cluster.pass(800);

        assertThat(write.outcome).isEqualTo(CommitOutcome.COMMITTED);
    }

    @Test
    void aLeaderThatCannotHearTheControllerLearnsOfItsSuccessorFromAFollower() {
        a.metadata.hold();
        b.life.journal.hold();
        TestNode.Write write = a.write("in doubt");
        cluster.elect(b);

        assertThat(write.outcome).isEqualTo(CommitOutcome.LEADERSHIP_ENDED);
        assertThat(a.leader()).isNull();
        assertThat(a.superseded.leader()).isEqualTo(2);
    }

    @Test
    void fullDisksRefuseWritesUntilSpaceReturns() {
        a.write("before");
        cluster.pass(3_000);
        cluster.nodes.forEach(node -> node.disk.leaveFree(0));
        cluster.pass(5_000);

        assertThat(a.write("refused").result)
                .isInstanceOfSatisfying(
                        AppendResult.Refused.class,
                        refused -> assertThat(refused.refusal().error()).isEqualTo(ErrorCode.KAFKA_STORAGE_ERROR));
        assertThat(a.values()).containsExactly("before");

        cluster.nodes.forEach(node -> node.disk.leaveFree(1 << 20));
        cluster.pass(1_000);
        assertThat(a.write("after").outcome).isEqualTo(CommitOutcome.COMMITTED);
        assertThat(cluster.controller.isr()).hasSize(3);
    }

    @Test
    void oneFullFollowerLeavesAndOneFullLeaderAsksToBeReplaced() {
        c.disk.leaveFree(0);
        cluster.pass(600);
        assertThat(cluster.controller.isr()).containsExactly(1, 2);

        c.disk.leaveFree(1 << 20);
        a.disk.leaveFree(0);
        cluster.pass(1_000);
        assertThat(a.reports).contains(ReplicaReport.Kind.CANNOT_LEAD);
    }

    @Test
    void aFollowerThatConnectsWhileFullGetsRecordsThoughNoTickSawItFull() {
        cluster.kill(c);
        a.write("missed");
        cluster.hold(c, a);
        cluster.start(c);
        c.disk.leaveFree(0);
        c.life.store.checkSpace();
        cluster.settle();
        cluster.elect(b);

        c.disk.leaveFree(1 << 20);
        c.life.store.checkSpace();
        cluster.settle();
        cluster.pass(1_000);
        assertThat(cluster.controller.isr()).contains(3);
    }

    @Test
    void aRetryOfABatchThatIsInTheLogIsNeverToldThatItIsNot() {
        cluster.kill(c);
        cluster.hold(a, b);
        a.write(Batches.sequenced(7, 0, 0, "written"));
        cluster.kill(b);

        TestNode.Write retry = a.write(Batches.sequenced(7, 0, 0, "written"));
        assertThat(retry.result).isInstanceOf(AppendResult.Appended.class);
        assertThat(retry.outcome).isEqualTo(CommitOutcome.TOO_FEW_IN_SYNC);
    }

    @Test
    void aFollowerAskedToCutOffCommittedRecordsKeepsThemAndSaysSo() {
        a.write("committed");
        cluster.pass(200);
        a.losePower();
        a.disk.list(MemoryDisk.ROOT).forEach(a.disk::lose);
        cluster.hold(b, a);
        a.start();
        cluster.elect(a);
        cluster.resume(b, a);

        assertThat(b.values()).containsExactly("committed");
        assertThat(b.reports).contains(ReplicaReport.Kind.LEADER_LACKS_RECORDS);
    }

    @Test
    void aFollowerThatIsBusyWithItsSegmentsIsNotTakenForSilent() {
        // The first I/O thread goes on with the node's housekeeping, while a checkpoint waits for the second.
        c.life.ioThreads.get(1).hold();
        c.life.store.checkpoint(() -> {});
        for (int i = 0; i < 40; i++) {
            a.write(Batches.padded("record " + i, 10_000));
        }
        cluster.pass(5_000);

        assertThat(c.log().durableEnd()).isLessThan(40);
        assertThat(cluster.proposals).isEmpty();
    }
}
