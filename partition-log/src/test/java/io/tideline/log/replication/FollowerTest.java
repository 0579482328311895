package io.tideline.log.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.log.fake.Batches;
import io.tideline.log.fake.MemoryDisk;
import io.tideline.log.fake.TaskQueue;
import io.tideline.log.format.Stored;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.replica.ReplicaFlags;
import io.tideline.protocol.replica.ReplicaReport;
import io.tideline.protocol.wire.MalformedException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a follower keeps, gives up and refuses. */
class FollowerTest {
    private static final int LAST_OFFSET_DELTA_AT = 23;

    private final TestCluster cluster = new TestCluster(1);
    private final TestNode a = cluster.a;
    private final TestNode b = cluster.b;
    private final TestNode c = cluster.c;

    @Test
    void anEarlierUncleanElectionDoesNotMakeAnInSyncFollowerGiveUpCommittedRecords() {
        a.write("committed");
        cluster.pass(300);
        cluster.controller.electUncleanly(a.id);
        cluster.pass(300);

        electBWithAnEmptyDisk();

        assertThat(c.values()).containsExactly("committed");
        assertThat(c.reports).containsExactly(ReplicaReport.Kind.LEADER_LACKS_RECORDS);
    }

    @Test
    void whatWasCommittedAfterAnUncleanElectionIsKeptEvenOutsideTheIsr() {
        cluster.controller.electUncleanly(a.id);
        cluster.pass(300);
        a.write("committed");
        cluster.pass(300);
        cluster.toController.hold();
        cluster.controller.setIsr(1, 2);

        electBWithAnEmptyDisk();

        assertThat(c.values()).containsExactly("committed");
    }

    @Test
    void aFollowerThatRefusesItsLeaderAsksAndReportsAgain() {
        a.write("committed");
        cluster.pass(300);
        electBWithAnEmptyDisk();
        c.reports.clear();

        cluster.pass(1_100);

        assertThat(c.reports).containsExactly(ReplicaReport.Kind.LEADER_LACKS_RECORDS);
    }

    @Test
    void afterAnUncleanElectionAFollowerThatLostNothingCommittedIsOnlyTruncated() {
        a.write("committed");
        cluster.pass(300);
        cluster.hold(a, b);
        a.write("never committed");

        cluster.controller.electUncleanly(b.id);
        while (c.log().state().endOffset() == 2) {
            assertThat(cluster.queues().stream().anyMatch(TaskQueue::runOne)).isTrue();
        }

        assertThat(c.log().state().endOffset()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFollowerIsRebuiltIfItWaitsForAMarkerThatMayHaveBeenPurged(boolean transactional) {
        RecordBatch batch = Batches.sequenced(7, 0, 0, "first");
        if (transactional) {
            batch.stampTransactional();
        }
        a.write(batch);
        a.log().advanceLogStartOffset(0, 1);
        cluster.toController.hold();
        cluster.controller.setIsr(1, 2);
        cluster.settle();
        int revision = c.log().revision();

        cluster.elect(a);

        assertThat(c.log().revision()).isEqualTo(transactional ? revision + 1 : revision);
        assertThat(c.values()).containsExactly("first");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anOldCopyInTheIsrKeepsItsRecordsForAsLongAsItMayBeElected(boolean lost) {
        RecordBatch open = Batches.sequenced(7, 0, 0, "first");
        open.stampTransactional();
        a.write(open);
        a.log().advanceLogStartOffset(0, 1);
        cluster.toController.hold();
        cluster.controller.mark(lost ? ReplicaFlags.NONE.withLost(c.id) : ReplicaFlags.NONE);
        cluster.settle();
        int revision = c.log().revision();

        cluster.elect(a);

        assertThat(c.log().revision()).isEqualTo(lost ? revision + 1 : revision);
    }

    @Test
    void readersAreWokenWhenTheLeadersConnectionIsLost() {
        Follower follower = followerOn(b);
        List<Boolean> servedWhenWoken = new ArrayList<>();
        follower.watch(() -> servedWhenWoken.add(follower.servesReads()));

        cluster.network.reset(b);

        assertThat(servedWhenWoken).containsExactly(false);
    }

    @Test
    void aBatchThatCoversNoOffsetIsMalformed() {
        Follower follower = followerOn(b);
        RecordBatch batch = Batches.of("first");
        batch.assign(0, follower.epoch());
        batch.bytes().setInt(LAST_OFFSET_DELTA_AT, -1);
        batch.stampProducer(7, (short) 0, 0);
        assertThat(batch.checksumMatches()).isTrue();
        ToFollower.Batches message =
                new ToFollower.Batches(follower.partition(), follower.epoch(), 0, 1, batch.bytes());

        assertThatThrownBy(() -> follower.receive(message)).isInstanceOf(MalformedException.class);
    }

    @Test
    void anEmptyLogWithATransactionIsMalformed() {
        Follower follower = followerOn(b);
        Stored.Log empty = Stored.Log.newBuilder()
                .addTransactions(
                        Stored.Transaction.newBuilder().setProducerId(7).setEndOffset(5))
                .build();
        ToFollower.Rebuild message = new ToFollower.Rebuild(follower.partition(), follower.epoch(), empty);

        assertThatThrownBy(() -> follower.receive(message)).isInstanceOf(MalformedException.class);
    }

    private void electBWithAnEmptyDisk() {
        b.losePower();
        b.disk = new MemoryDisk();
        cluster.hold(a, b);
        cluster.start(b);
        cluster.elect(b);
    }

    private static Follower followerOn(TestNode node) {
        return (Follower) node.replicas.readableFollower(node.log().name().partition());
    }
}
