package io.tideline.log.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.log.cleaning.CompactionRules;
import io.tideline.log.cleaning.LogPolicy;
import io.tideline.log.fake.Batches;
import io.tideline.log.fake.MemoryDisk;
import io.tideline.log.segment.Segment;
import io.tideline.log.state.EpochEnd;
import io.tideline.log.store.SegmentLimits;
import io.tideline.protocol.record.RecordBatchBuilder;
import io.tideline.protocol.replica.ReplicaFlags;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replicas that compact at their own pace, and copy from and repair each other all the same. */
class CompactedReplicasTest {
    /** Enough to close a segment, compact it, and purge its tombstones. */
    private static final long CLEANING_MILLIS = 6_000;

    private final TestCluster cluster = new TestCluster(1);
    private final TestNode a = cluster.a;
    private final TestNode b = cluster.b;
    private final TestNode c = cluster.c;

    @BeforeEach
    void compactEverySecond() {
        compactAbove(0);
    }

    @Test
    void aQuietPartitionIsCompactedOnEveryReplica() {
        write("a=1", "b=1", "a=2", "b");

        cluster.pass(CLEANING_MILLIS);

        assertThat(cluster.nodes).allSatisfy(node -> assertThat(node.entries()).containsExactly("2:a=2"));
    }

    @Test
    void aTombstoneWaitsForAReplicaThatIsAway() {
        write("a=1", "b=1");
        cluster.kill(c);
        write("a");
        cluster.pass(3 * CLEANING_MILLIS);
        assertThat(a.entries()).containsExactly("1:b=1", "2:a");

        cluster.start(c);
        cluster.pass(CLEANING_MILLIS);

        assertThat(cluster.nodes).allSatisfy(node -> assertThat(node.entries()).containsExactly("1:b=1"));
    }

    @Test
    void aFollowerThatIsNotDirtyEnoughIsCompactedForTheSakeOfTheLeadersTombstones() {
        compactAbove(0.5);
        write(Batches.padded("big=1", 5_000));
        cluster.pass(CLEANING_MILLIS);
        cluster.kill(c);
        write(Batches.padded("a=1", 10_000), "a");
        cluster.pass(CLEANING_MILLIS);

        cluster.start(c);
        cluster.pass(CLEANING_MILLIS);

        assertThat(a.entries()).containsExactly("0:big=1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBackupFromBeforeATombstoneWasPurgedIsRebuilt(boolean holdsTombstone) {
        write("a=1", "b=1");
        c.log().roll();
        MemoryDisk backup = c.disk.backUp();
        write("a");
        if (holdsTombstone) {
            c.life.checkpoint();
            backup = c.disk.backUp();
            backup.lose(backup.files(".log").get(1));
        }
        cluster.pass(CLEANING_MILLIS);
        cluster.kill(c);
        c.disk = backup;

        cluster.start(c);
        cluster.pass(CLEANING_MILLIS);

        assertThat(c.entries()).containsExactly("1:b=1");
        assertThat(cluster.controller.isr()).contains(3);
    }

    @Test
    void aFollowerThatHasCaughtUpClosesItsSegmentForTheSakeOfTheLeadersTombstones() {
        cluster.controller.setPolicy(LogPolicy.of(
                Batches.SEGMENTS, Optional.empty(), Optional.of(new CompactionRules(1_000, 0, Long.MAX_VALUE, 0))));
        cluster.kill(c);
        write(Batches.padded("a=1", 60_000), "a", Batches.padded("b=1", 60_000));
        cluster.pass(CLEANING_MILLIS);

        cluster.start(c);
        cluster.pass(CLEANING_MILLIS);

        assertThat(a.entries()).containsExactly("2:b=1");
    }

    @Test
    void aBackupIsNoSourceForARepairOfWhatHasBeenPurged() {
        write("a=1", "b=1");
        MemoryDisk backup = c.disk.backUp();
        write("a");
        cluster.pass(CLEANING_MILLIS);
        cluster.kill(b);
        cluster.kill(c);
        a.disk.flipBit(a.disk.files(".log").get(0), 30, 0);
        c.disk = backup;
        a.metadata.hold();
        cluster.start(c);
        a.log().suspectAll();
        cluster.pass(1_000);

        a.metadata.resume();
        cluster.start(b);
        cluster.pass(CLEANING_MILLIS);

        assertThat(cluster.nodes).allSatisfy(node -> assertThat(node.entries()).containsExactly("1:b=1"));
    }

    @Test
    void aCompactionThatOnlyTheJournalKnowsOfLetsNoTombstoneGo() {
        write("a=1", "a");
        while (c.log().state().cleaned().offset() == 0) {
            cluster.pass(100);
        }
        assertThat(c.log().durableBounds().cleanedOffset()).isZero();

        c.life.checkpoint();

        assertThat(c.log().durableBounds().cleanedOffset()).isEqualTo(2);
    }

    @Test
    void aFollowerGoesOnFromTheMiddleOfWhatTheLeaderHasCompactedAway() {
        write("a=1");
        cluster.kill(c);
        write("a=2", "a=3");
        cluster.elect(b);
        b.write(Batches.keyed("a=4"));
        b.write(Batches.keyed("a=5"));
        cluster.pass(CLEANING_MILLIS);

        cluster.start(c);

        assertThat(c.entries()).containsExactly("0:a=1", "4:a=5");
        assertThat(c.log().state().endOf(0)).isEqualTo(new EpochEnd(0, 3));
    }

    @Test
    void aReplicaBuiltFromACompactedLogKnowsAProducerWhoseRecordsAreGone() {
        cluster.kill(c);
        a.write(Batches.keyed(new RecordBatchBuilder().producer(7, 0, 0), "a=old"));
        write("a=new");
        cluster.pass(CLEANING_MILLIS);
        cluster.start(c);
        cluster.elect(c);

        assertThat(c.write(Batches.keyed(new RecordBatchBuilder().producer(7, 0, 0), "a=old"))
                        .offset())
                .isZero();
        assertThat(c.entries()).containsExactly("1:a=new");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSegmentIsRepairedFromAReplicaThatHasBeenCompactedOtherwise(boolean damagedOneIsCompacted) {
        TestNode uncompacted = damagedOneIsCompacted ? a : b;
        uncompacted.life.cleaner.hold();
        for (int i = 0; i < 20; i++) {
            a.write(Batches.keyed(Batches.padded("key" + i + "=1", 500), "changed=" + i));
        }
        cluster.pass(CLEANING_MILLIS);
        List<String> compacted = c.entries();
        cluster.kill(b);
        b.disk.flipBit(b.disk.files(".log").get(0), 3_000, 0);
        cluster.controller.mark(new ReplicaFlags(List.of(), List.of(), List.of(), List.of(2)));

        b.start();
        b.life.cleaner.hold();
        cluster.pass(1_000);
        assertThat(b.log().state().segmentsBelow(1)).as("written anew").allMatch(Segment::thinned);
        b.life.cleaner.resume();
        cluster.pass(CLEANING_MILLIS);

        assertThat(b.life.meters.counter("tideline.segment.repairs").count()).isOne();
        assertThat(b.entries()).hasSize(21).isEqualTo(compacted);
        assertThat(b.disk.files(".log")).hasSize(1);
    }

    @Test
    void replicasThatAreAllDamagedInDifferentPlacesMakeEachOtherWhole() {
        for (int i = 0; i < 20; i++) {
            a.write(Batches.keyed(Batches.padded("key" + i + "=1", 500), "changed=" + i));
        }
        cluster.pass(CLEANING_MILLIS);
        List<String> compacted = a.entries();
        cluster.nodes.forEach(node -> node.disk.flipBit(node.disk.files(".log").get(0), 3_000 * node.id, 0));

        cluster.pass(70_000);

        assertThat(cluster.nodes).allSatisfy(node -> assertThat(node.entries()).isEqualTo(compacted));
    }

    private void compactAbove(double dirtyRatio) {
        cluster.controller.setPolicy(LogPolicy.of(
                new SegmentLimits(100_000, 1_000),
                Optional.empty(),
                Optional.of(new CompactionRules(1_000, 0, Long.MAX_VALUE, dirtyRatio))));
        cluster.settle();
    }

    private void write(String... records) {
        for (String record : records) {
            a.write(Batches.keyed(record));
        }
    }
}
