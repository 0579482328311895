package io.tideline.log.replication;

import static io.tideline.log.replication.CommitOutcome.COMMITTED;
import static io.tideline.log.replication.TestNode.LAG_LIMIT_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.log.replication.TestNode.Write;
import io.tideline.protocol.replica.ReplicaFlags;
import org.junit.jupiter.api.Test;

/** Who leaves the ISR, who joins it, and what a commit waits for meanwhile. */
class IsrTest {
    private final TestCluster cluster = new TestCluster(3);
    private final TestNode a = cluster.a;
    private final TestNode b = cluster.b;
    private final TestNode c = cluster.c;

    @Test
    void aFollowerThatLagsLeavesAndRejoinsOnceItHasCaughtUp() {
        cluster.hold(a, c);
        Write write = a.write("first");
        cluster.pass(LAG_LIMIT_MILLIS);
        assertThat(write.outcome).isNull();

        cluster.pass(300);
        assertThat(cluster.controller.isr()).containsExactly(1, 2);
        assertThat(write.outcome).isEqualTo(COMMITTED);
        assertThat(a.life.meters.counter("tideline.replica.isr.shrinks").count())
                .isEqualTo(1);

        cluster.resume(a, c);
        cluster.pass(LAG_LIMIT_MILLIS + 100);
        assertThat(cluster.controller.isr()).containsExactly(1, 2, 3);
    }

    @Test
    void aFollowerThatIsAlwaysALittleBehindStays() {
        cluster.hold(c, a);
        a.write("one ahead");
        for (int i = 0; i < 100; i++) {
            a.write("record " + i);
            deliverOneReportFromC();
            cluster.pass(100);
            assertThat(a.highWatermark()).isLessThan(a.log().durableEnd());
        }

        assertThat(cluster.proposals).isEmpty();
    }

    @Test
    void aFollowerThatMakesProgressFarTooSlowlyLeavesAndDoesNotFlap() {
        cluster.hold(c, a);
        for (int burst = 0; burst < 6; burst++) {
            for (int i = 0; i < 30; i++) {
                a.write("record " + i);
            }
            // C reports a record every tenth of a second, and has caught up before each new burst.
            for (int i = 0; i < 33; i++) {
                deliverOneReportFromC();
                cluster.pass(100);
            }
        }

        assertThat(cluster.proposals).hasSize(1);
        assertThat(cluster.controller.isr()).containsExactly(1, 2);
    }

    @Test
    void eachRelapseDoublesTheWaitToRejoin() {
        for (long probation : new long[] {LAG_LIMIT_MILLIS, 2 * LAG_LIMIT_MILLIS, 4 * LAG_LIMIT_MILLIS}) {
            lagOutC();
            cluster.resume(a, c);
            cluster.pass(probation - 200);
            assertThat(cluster.controller.isr()).containsExactly(1, 2);
            cluster.pass(300);
            assertThat(cluster.controller.isr()).containsExactly(1, 2, 3);
        }
    }

    @Test
    void aFollowerOnProbationIsLetInAtOnceWhenWritesDependOnIt() {
        lagOutC();
        cluster.resume(a, c);
        cluster.kill(b);

        assertThat(cluster.controller.isr()).containsExactly(1, 3);
    }

    @Test
    void lagNeverTakesTheIsrBelowItsMinimum() {
        cluster.hold(a, b);
        cluster.hold(a, c);
        Write write = a.write("first");
        cluster.pass(5 * LAG_LIMIT_MILLIS);

        assertThat(cluster.proposals)
                .singleElement()
                .satisfies(only -> assertThat(only.isr()).hasSize(2));
        assertThat(write.outcome).isNull();
    }

    @Test
    void aLeaderDoesNotHoldItsOwnSlowDiskOrItsOwnPauseAgainstAFollower() {
        cluster.hold(a, c);
        a.life.journal.hold();
        a.write("first");
        cluster.pass(5 * LAG_LIMIT_MILLIS);
        a.life.journal.resume();
        cluster.pass(200);

        a.life.loop.hold();
        cluster.pass(5 * LAG_LIMIT_MILLIS);
        a.life.loop.resume();
        cluster.pass(200);
        assertThat(cluster.proposals).isEmpty();
    }

    @Test
    void aProposedMemberIsWaitedForHoweverLongTheAnswerTakes() {
        cluster.kill(c);
        cluster.toController.hold();
        cluster.start(c);
        assertThat(cluster.proposals).hasSize(1);

        cluster.hold(a, c);
        Write write = a.write("first");
        cluster.pass(30_000);
        a.write("second");
        assertThat(write.outcome).isNull();

        // The controller accepts at last, and may elect C before A hears of it.
        a.metadata.hold();
        cluster.toController.resume();
        cluster.pass(1_000);
        assertThat(cluster.controller.isr()).contains(3);
        assertThat(write.outcome).isNull();
    }

    @Test
    void aMemberProposedForRemovalIsWaitedForUntilItIsRemoved() {
        cluster.toController.hold();
        cluster.hold(a, c);
        Write write = a.write("first");
        cluster.pass(30_000);
        assertThat(cluster.proposals).isNotEmpty();
        assertThat(write.outcome).isNull();

        cluster.toController.resume();
        cluster.settle();
        assertThat(write.outcome).isEqualTo(COMMITTED);
    }

    @Test
    void aLostProposalIsSentAgain() {
        cluster.kill(c);
        cluster.toController.hold();
        cluster.start(c);
        cluster.toController.clear();
        cluster.toController.resume();
        cluster.pass(500);

        assertThat(cluster.controller.isr()).containsExactly(1, 2, 3);
    }

    @Test
    void catchingUpUnderOneNodeEpochAdmitsNoOther() {
        cluster.kill(c);
        cluster.toController.hold();
        cluster.start(c);
        c.losePower();
        cluster.hold(c, a);
        cluster.start(c);

        cluster.toController.resume();
        cluster.pass(1_000);
        assertThat(cluster.controller.isr()).containsExactly(1, 2);
        assertThat(cluster.proposals).hasSize(1);
        assertThat(a.write("not held up by the refused proposal").outcome).isEqualTo(COMMITTED);

        cluster.resume(c, a);
        assertThat(cluster.controller.isr()).containsExactly(1, 2, 3);
    }

    @Test
    void probationDoesNotKeepOutTheReplicaThatCouldReplaceAStuckOne() {
        for (int relapse = 0; relapse < 2; relapse++) {
            lagOutC();
            cluster.resume(a, c);
            cluster.pass(relapse == 0 ? LAG_LIMIT_MILLIS + 300 : 0);
        }
        cluster.hold(a, b);
        Write write = a.write("not reaching B");
        cluster.pass(LAG_LIMIT_MILLIS + 600);

        assertThat(cluster.controller.isr()).containsExactly(1, 3);
        assertThat(write.outcome).isEqualTo(COMMITTED);
    }

    @Test
    void aDoubtedMemberIsProposedAgainOnceItHasCaughtUp() {
        cluster.toController.hold();
        cluster.controller.mark(ReplicaFlags.NONE.withDoubted(3));
        cluster.settle();

        assertThat(cluster.proposals)
                .singleElement()
                .satisfies(proposal -> assertThat(proposal.joinedAtNodeEpoch()).containsOnlyKeys(3));
    }

    private void lagOutC() {
        cluster.hold(a, c);
        a.write("not reaching C");
        cluster.pass(LAG_LIMIT_MILLIS + 300);
        assertThat(cluster.controller.isr()).containsExactly(1, 2);
    }

    private void deliverOneReportFromC() {
        cluster.network.wire(c, a).resume();
        cluster.network.wire(c, a).runOne();
        cluster.hold(c, a);
    }
}
