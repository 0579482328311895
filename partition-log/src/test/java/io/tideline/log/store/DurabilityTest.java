package io.tideline.log.store;

import static io.tideline.log.fake.Batches.append;
import static io.tideline.log.fake.Batches.orders;
import static io.tideline.log.fake.Batches.padded;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.log.fake.Batches;
import io.tideline.log.fake.MemoryDisk;
import io.tideline.log.fake.TaskQueue;
import io.tideline.log.fake.TestStore;
import io.tideline.log.producers.SequenceCheck;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** What a store still has after crashes, power cuts and failed syncs. */
class DurabilityTest {
    private static final Path JOURNAL = MemoryDisk.ROOT.resolve("journal");

    private final Random random = new Random(1);
    private final MemoryDisk disk = new MemoryDisk();
    private TestStore node = TestStore.open(disk, random);
    private ReplicaLog log = node.store.create(orders(0));

    @Test
    void theDurableEndMovesOnlyAfterTheSyncAndThenSurvivesAPowerCut() {
        node.journal.hold();
        write("first");
        assertThat(log.durableEnd()).isZero();

        node.journal.resume();
        node.settle();
        assertThat(log.durableEnd()).isEqualTo(1);

        disk.cutPower();
        assertThat(restart()).containsExactly("first");
    }

    @Test
    void appendsThatArriveDuringASyncShareTheNext() {
        node.journal.hold();
        for (int i = 0; i < 20; i++) {
            write("record " + i);
        }
        node.journal.resume();
        node.settle();

        assertThat(log.durableEnd()).isEqualTo(20);
        assertThat(node.meters.timer("tideline.journal.sync").count()).isEqualTo(2);
    }

    @Test
    void whatRecoveryFoundInTheCacheSurvivesALaterPowerCut() {
        write("synced");
        disk.crashAfter(1);
        write("written, never synced");
        disk.crashAfter(Long.MAX_VALUE);

        assertThat(restart()).containsExactly("synced", "written, never synced");
        disk.cutPower();
        assertThat(restart()).containsExactly("synced", "written, never synced");
    }

    @Test
    void recoverySyncsTheJournalBeforeItActsOnIt() {
        write("kept");
        node.checkpoint();
        disk.crashAfter(1);
        node.store.delete(log);
        node.settle();

        // The deletion is in the cache alone. Wherever recovery stops, the log is whole or gone, never half there.
        disk.crashAfter(8);
        assertThatThrownBy(() -> TestStore.open(disk, random)).hasRootCauseMessage("crashed");
        assertThat(disk.files(".log")).isEmpty();
        disk.crashAfter(Long.MAX_VALUE);
        disk.cutPower();

        assertThat(TestStore.open(disk, random).store.logs()).isEmpty();
    }

    @Test
    void aCheckpointedLogAndItsFoldersSurviveAPowerCut() {
        write("first");
        node.checkpoint();

        disk.cutPower();
        assertThat(restart()).containsExactly("first");
    }

    @Test
    void aTruncationSurvivesAPowerCut() {
        write("kept");
        write("cut off");
        node.checkpoint();
        log.planTruncation(1, log::truncate, node.failures::add);
        node.settle();

        disk.cutPower();
        assertThat(restart()).containsExactly("kept");
    }

    @Test
    void aSyncThatBeganBeforeATruncationDoesNotMoveTheDurableEndPastIt() {
        write("kept");
        node.journal.hold();
        write("being synced");
        log.planTruncation(1, log::truncate, node.failures::add);
        node.settle();

        node.journal.resume();
        node.settle();
        assertThat(log.state().endOffset()).isEqualTo(1);
        assertThat(log.durableEnd()).isEqualTo(1);
    }

    @Test
    void aTornRewriteOfASegmentsLastBlockLosesNothing() {
        write("shares a block with what follows");
        node.checkpoint();
        write(padded("large enough to be written out", 20_000));
        Path segment = disk.files(".log").get(0);
        disk.overwrite(segment, new byte[disk.bytesOf(segment).length]);

        assertThat(restart()).hasSize(2).startsWith("shares a block with what follows");
    }

    @Test
    void aFrameThatSurvivedAnEarlierCrashIsNotReplayedAfterALaterOne() {
        node.checkpoint();
        restart();
        write("first");
        write("second");
        byte[] earlierLife = disk.bytesOf(JOURNAL);
        restart();

        assertThat(disk.bytesOf(JOURNAL)).isEqualTo(earlierLife);
        assertThat(restart()).containsExactly("first", "second");
        write("third");
        assertThat(restart()).containsExactly("first", "second", "third");
    }

    @Test
    void theJournalIsRecycledAndItsOldLapsAreNotReplayed() {
        List<String> written = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            written.add(padded("record " + i, 3_000));
            write(written.get(i));
        }
        assertThat(disk.bytesOf(JOURNAL)).hasSize((int) TestStore.SMALL.journalBytes());

        disk.cutPower();
        assertThat(restart()).isEqualTo(written);
    }

    @Test
    void aFullJournalWaitsForItsCheckpointInsteadOfOverwritingItself() {
        node.ioThreads.forEach(TaskQueue::hold);
        for (int i = 0; i < 40; i++) {
            write(padded("record " + i, 10_000));
        }
        long durable = log.durableEnd();
        assertThat(durable).isBetween(10L, 25L);

        disk.cutPower();
        assertThat(restart()).hasSize((int) durable);
    }

    @Test
    void producersEpochsAndTheHighWatermarkComeBackFromCheckpointAndJournal() {
        append(log, 3, Batches.sequenced(7, 0, 0, "checkpointed"));
        node.checkpoint();
        log.advanceHighWatermark(1);
        append(log, 5, Batches.sequenced(7, 0, 1, "in the journal"));
        node.settle();

        disk.cutPower();
        restart();
        assertThat(log.state().highWatermark()).isEqualTo(1);
        assertThat(log.state().endOf(4).endOffset()).isEqualTo(1);
        assertThat(log.state().lastEpoch()).isEqualTo(5);
        assertThat(log.state().checkSequence(Batches.sequenced(7, 0, 0, "checkpointed")))
                .isEqualTo(new SequenceCheck.Duplicate(0, 1, 1_000));
        assertThat(log.state().checkSequence(Batches.sequenced(7, 0, 1, "in the journal")))
                .isEqualTo(new SequenceCheck.Duplicate(1, 2, 1_000));
    }

    @Test
    void aFailedJournalSyncStopsTheNodeAndIsNeverRetried() {
        write("synced");
        disk.failNextSyncOf("journal");
        write("lost with its pages");
        write("after the failure");

        assertThat(node.failures).singleElement().isInstanceOf(IOException.class);
        assertThat(log.durableEnd()).isEqualTo(1);
        assertThat(restart()).containsExactly("synced");
    }

    @Test
    void afterAFailedSegmentSyncNoCheckpointClaimsTheSegment() {
        write(padded("safe in the journal", 10_000));
        disk.failNextSyncOf(".log");
        node.checkpoint();
        append(log, 0, Batches.of("after the failure"));
        node.checkpoint();

        assertThat(node.failures).hasSize(1);
        disk.cutPower();
        assertThat(restart()).containsExactly(padded("safe in the journal", 10_000));
    }

    @Test
    void aDeletedLogStaysDeletedAndItsSuccessorStartsEmpty() {
        write("old");
        node.checkpoint();
        write(padded("old too", 20_000));
        node.store.delete(log);
        log = node.store.create(orders(0));
        write("new");

        disk.cutPower();
        assertThat(restart()).containsExactly("new");
    }

    private void write(String value) {
        append(log, 0, Batches.of(value));
        node.settle();
    }

    private List<String> restart() {
        node = TestStore.open(disk, random);
        log = node.onlyLog();
        assertThat(node.lostRecords).isFalse();
        return node.values(log);
    }
}
