package io.tideline.log.replication;

import static io.tideline.log.replication.CommitOutcome.COMMITTED;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.log.replication.TestNode.Write;
import io.tideline.log.state.EpochEnd;
import org.junit.jupiter.api.Test;

/** How logs come to agree when leaders change. */
class ElectionTest {
    private final TestCluster cluster = new TestCluster(2);
    private final TestNode a = cluster.a;
    private final TestNode b = cluster.b;
    private final TestNode c = cluster.c;

    @Test
    void aRestartedFollowerKeepsAcknowledgedRecordsAboveItsOwnHighWatermark() {
        assertThat(a.write("acknowledged").outcome).isEqualTo(COMMITTED);
        assertThat(b.highWatermark()).isZero();

        b.losePower();
        cluster.hold(a, b);
        cluster.start(b);
        cluster.kill(a);
        cluster.elect(b);

        assertThat(b.values()).containsExactly("acknowledged");
        assertThat(b.highWatermark()).isEqualTo(1);
    }

    @Test
    void aFollowerCutsOnlyWhatTheNewLeaderLacks() {
        a.write("acknowledged");
        cluster.hold(a, b);
        cluster.hold(a, c);
        a.write("on A alone");
        cluster.kill(a);
        cluster.elect(b);
        b.write("next");
        cluster.start(a);
        cluster.resume(a, b);

        assertThat(a.values()).containsExactly("acknowledged", "next");
        assertThat(cluster.controller.isr()).contains(1);
    }

    @Test
    void logsWrittenInEpochsThatTheOtherNeverSawAreReconciledInSeveralRounds() {
        a.write("shared");
        cluster.kill(c);
        cluster.hold(a, b);
        cluster.hold(b, a);
        a.write("A in epoch 0");
        a.write("A in epoch 0 again");
        cluster.elect(b);
        b.write("B in epoch 1");
        cluster.elect(a);
        a.write("A in epoch 2");
        cluster.elect(b);
        b.write("B in epoch 3");
        b.write("B in epoch 3 again");
        b.write("B in epoch 3 once more");
        cluster.elect(a);

        cluster.resume(a, b);
        cluster.resume(b, a);
        assertThat(b.values()).containsExactly("shared", "A in epoch 0", "A in epoch 0 again", "A in epoch 2");
    }

    @Test
    void aFollowerThatMissedTwoElectionsIsNotCountedAsHoldingTheNewRecords() {
        a.write("shared");
        cluster.hold(a, b);
        cluster.hold(c, a);
        a.write("on A and C, to be cut off");
        c.metadata.hold();

        cluster.elect(b);
        cluster.resume(a, b);
        cluster.hold(a, c);
        b.write("at the same offset");
        cluster.elect(a);
        Write write = a.write("after it");
        // C's report of two records, and any later one, belong to A's first epoch.
        cluster.resume(c, a);
        cluster.network.reset(c);
        cluster.resume(a, c);
        assertThat(a.highWatermark()).isEqualTo(1);
        assertThat(c.values()).containsExactly("shared", "on A and C, to be cut off");

        c.metadata.resume();
        cluster.settle();
        assertThat(write.outcome).isEqualTo(COMMITTED);
        assertThat(c.values()).containsExactly("shared", "at the same offset", "after it");
    }

    @Test
    void aSubscriptionFromAnOlderEpochCountsForNothing() {
        c.metadata.hold();
        cluster.controller.setIsr(1, 2);
        cluster.elect(b);
        cluster.elect(a);
        cluster.proposals.clear();
        cluster.network.reset(c);
        cluster.pass(1_000);
        assertThat(cluster.proposals).isEmpty();

        c.metadata.resume();
        cluster.settle();
        assertThat(cluster.controller.isr()).contains(3);
    }

    @Test
    void aRecordThatArrivesFromAnOlderEpochOfTheSameLeaderIsDropped() {
        cluster.hold(a, b);
        cluster.hold(a, c);
        a.write("on its way to C, and then cut off");
        c.metadata.hold();
        cluster.elect(b);
        cluster.resume(a, b);
        b.write("at the same offset");
        c.metadata.clear();
        c.metadata.resume();
        cluster.elect(a);

        cluster.resume(a, c);
        assertThat(c.values()).containsExactly("at the same offset");
    }

    @Test
    void aFollowerThatHearsOfAnElectionFirstIsServedOnceTheLeaderDoes() {
        b.metadata.hold();
        cluster.elect(b);
        b.metadata.resume();
        cluster.settle();

        assertThat(b.write("first").outcome).isEqualTo(COMMITTED);
    }

    @Test
    void aNewLeaderDoesNotShowItsOldHighWatermarkAsTheEnd() {
        assertThat(a.write("acknowledged").outcome).isEqualTo(COMMITTED);
        cluster.hold(c, b);
        cluster.kill(a);
        cluster.elect(b);
        assertThat(b.highWatermark()).isZero();
        assertThat(b.leader().knowsEnd()).isFalse();

        cluster.resume(c, b);
        assertThat(b.highWatermark()).isEqualTo(1);
        assertThat(b.leader().knowsEnd()).isTrue();
    }

    @Test
    void aNewLeaderAdmitsNoFollowerAtItsOldHighWatermark() {
        cluster.kill(c);
        assertThat(a.write("acknowledged").outcome).isEqualTo(COMMITTED);
        cluster.kill(a);
        cluster.elect(b);
        cluster.hold(b, c);
        cluster.start(c);
        cluster.pass(1_000);
        assertThat(c.log().durableEnd()).isEqualTo(b.highWatermark());
        assertThat(cluster.proposals).isEmpty();

        cluster.resume(b, c);
        assertThat(cluster.controller.isr()).containsExactly(2, 3);
    }

    @Test
    void aLeaderThatRestartsLeadsNoMoreUntilItHasANewEpoch() {
        a.life.journal.hold();
        a.write("sent before A's own sync");
        a.losePower();
        cluster.start(a);
        assertThat(cluster.controller.leader()).isEqualTo(a.id);
        assertThat(a.leader()).isNull();

        cluster.elect(a);
        assertThat(a.write("another at that offset").outcome).isEqualTo(COMMITTED);
        assertThat(b.values()).containsExactly("another at that offset");
    }

    @Test
    void aNodeThatWasDownWhileItsTopicWasMadeAgainKeepsNothingOfTheOld() {
        a.write("old");
        c.life.checkpoint();
        cluster.kill(c);
        cluster.controller.recreateTopic(a.id);
        cluster.settle();
        a.write("new");
        cluster.start(c);

        assertThat(c.values()).containsExactly("new");
        assertThat(c.disk.files(".log")).isEmpty();
    }

    @Test
    void aFollowerKeepsCommittedRecordsThatItsLeaderHasLost() {
        cluster.kill(c);
        a.write("committed");
        cluster.pass(200);
        cluster.hold(c, a);
        cluster.start(c);
        cluster.controller.setIsr(1, 2, 3);
        cluster.elect(c);

        assertThat(b.values()).containsExactly("committed");
    }

    @Test
    void aReaderIsToldWhereTheEpochItLastSawEnds() {
        cluster.elect(a);
        a.write("in epoch 1");
        cluster.elect(a);
        cluster.elect(a);
        a.write("in epoch 3");
        cluster.elect(a);

        assertThat(a.leader().endOf(0)).contains(new EpochEnd(0, 0));
        assertThat(a.leader().endOf(1)).contains(new EpochEnd(1, 1));
        assertThat(a.leader().endOf(2)).contains(new EpochEnd(1, 1));
        assertThat(a.leader().endOf(3)).contains(new EpochEnd(3, 2));
        assertThat(a.leader().endOf(4)).contains(new EpochEnd(4, 2));
        assertThat(a.leader().endOf(5)).isEmpty();
    }
}
