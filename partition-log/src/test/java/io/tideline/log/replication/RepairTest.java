package io.tideline.log.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.log.disk.DamageException;
import io.tideline.log.fake.Batches;
import io.tideline.log.fake.MemoryDisk;
import io.tideline.log.segment.ReadRange;
import io.tideline.log.segment.Records;
import io.tideline.protocol.replica.ReplicaFlags;
import io.tideline.protocol.replica.ReplicaReport;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Damaged segments, and how replicas make each other whole. */
class RepairTest {
    private final TestCluster cluster = new TestCluster(1);
    private final TestNode a = cluster.a;
    private final TestNode b = cluster.b;
    private final TestNode c = cluster.c;
    private final List<String> written = new ArrayList<>();
    private byte[] good;

    @BeforeEach
    void fillThreeSegments() {
        for (int i = 0; i < 120; i++) {
            written.add(Batches.padded("record " + i, 2_000));
            a.write(written.get(i));
        }
        cluster.nodes.forEach(node -> node.life.checkpoint());
        good = a.disk.bytesOf(firstSegment(a));
    }

    @Test
    void aLeaderRepairsWhatAReaderFindsFromAFollower() {
        a.disk.flipBit(firstSegment(a), 5_000, 0);

        assertThatThrownBy(a::values).hasCauseInstanceOf(DamageException.class);
        cluster.settle();
        assertThat(a.reports).contains(ReplicaReport.Kind.DAMAGED);
        assertThat(a.values()).isEqualTo(written);
    }

    @Test
    void theScrubFindsRotThatNobodyReads() {
        b.disk.flipBit(firstSegment(b), 50_000, 3);
        cluster.pass(62_000);

        assertThat(b.disk.bytesOf(firstSegment(b))).isEqualTo(good);
    }

    @Test
    void replicasThatAreAllDamagedInDifferentPlacesMakeEachOtherWhole() {
        a.disk.flipBit(firstSegment(a), 5_000, 0);
        b.disk.flipBit(firstSegment(b), 5_000, 0);
        b.disk.flipBit(firstSegment(b), 70_000, 0);
        c.disk.flipBit(firstSegment(c), 40_000, 0);
        cluster.pass(70_000);

        assertThat(cluster.nodes)
                .allSatisfy(node ->
                        assertThat(node.disk.bytesOf(firstSegment(node))).isEqualTo(good));
    }

    @Test
    void aRebuildIsNotFedDamageAndGoesOnOnceItIsRepaired() {
        a.disk.flipBit(firstSegment(a), 5_000, 0);
        cluster.kill(c);
        c.disk.list(MemoryDisk.ROOT).forEach(c.disk::lose);
        cluster.start(c);
        cluster.pass(1_000);

        assertThat(c.values()).isEqualTo(written);
    }

    @Test
    void aLostPartitionFolderIsCopiedBack() {
        cluster.kill(c);
        c.disk.lose(MemoryDisk.ROOT.resolve("topics"));
        cluster.start(c);
        cluster.pass(1_000);

        assertThat(c.values()).isEqualTo(written);
    }

    @Test
    void withNoGoodCopyOnlyTheDamagedBatchFailsAndNothingIsCutOff() {
        cluster.nodes.forEach(node -> node.disk.flipBit(firstSegment(node), 5_000, 0));
        byte[] damaged = a.disk.bytesOf(firstSegment(a));
        cluster.pass(90_000);

        assertThat(a.life.meters.get("tideline.segments.damaged").gauge().value())
                .isOne();
        assertThat(a.disk.bytesOf(firstSegment(a))).isEqualTo(damaged);
        assertThat(endOfReadFrom(0)).isEqualTo(2);
        assertThatThrownBy(() -> endOfReadFrom(2)).hasCauseInstanceOf(DamageException.class);
        assertThat(endOfReadFrom(3)).isGreaterThan(3);
        assertThat(a.write("writes go on").outcome).isEqualTo(CommitOutcome.COMMITTED);
    }

    @Test
    void damageThatOnlyTheControllerRemembersIsLookedForBeforeItIsDeclaredRepaired() {
        cluster.kill(c);
        c.disk.flipBit(firstSegment(c), 5_000, 0);
        cluster.controller.mark(new ReplicaFlags(List.of(), List.of(), List.of(), List.of(3)));
        cluster.start(c);
        cluster.pass(1_000);

        assertThat(c.disk.bytesOf(firstSegment(c))).isEqualTo(good);
        assertThat(c.reports).containsOnly(ReplicaReport.Kind.REPAIRED);
    }

    @Test
    void repairingWaitsForSpace() {
        cluster.kill(c);
        c.disk.lose(MemoryDisk.ROOT.resolve("topics"));
        c.disk.leaveFree(20_000);
        cluster.start(c);
        cluster.pass(1_000);
        assertThat(c.disk.files(".log")).isEmpty();

        c.disk.leaveFree(1 << 20);
        cluster.pass(3_000);
        assertThat(c.values()).isEqualTo(written);
    }

    @Test
    void damageThatCannotBeRepairedDoesNotHideNewDamageBeforeIt() {
        cluster.nodes.forEach(node -> node.disk.flipBit(firstSegment(node), 50_000, 0));
        byte[] asGoodAsItGets = a.disk.bytesOf(firstSegment(a));
        cluster.pass(70_000);
        a.disk.flipBit(firstSegment(a), 500, 0);
        assertThatThrownBy(() -> endOfReadFrom(0)).hasCauseInstanceOf(DamageException.class);
        cluster.pass(10_000);

        assertThat(a.disk.bytesOf(firstSegment(a))).isEqualTo(asGoodAsItGets);
    }

    private long endOfReadFrom(long offset) {
        Records records = a.life.read(a.log(), new ReadRange(offset, 120, 1 << 20, true));
        records.bytes().release();
        return records.endOffset();
    }

    private static Path firstSegment(TestNode node) {
        return node.disk.files(".log").get(0);
    }
}
