package io.tideline.log.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.log.disk.Blocks;
import io.tideline.log.disk.DamageException;
import io.tideline.log.fake.Batches;
import io.tideline.log.fake.MemoryDisk;
import io.tideline.log.fake.TestStore;
import io.tideline.protocol.record.RecordBatch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What recovery makes of files that have rotted or gone. */
class DamageTest {
    private static final Path JOURNAL = MemoryDisk.ROOT.resolve("journal");

    private final Random random = new Random(1);
    private final MemoryDisk disk = new MemoryDisk();
    private TestStore node = TestStore.open(disk, random);

    @BeforeEach
    void writeOneRecordToASegmentAndTwoToTheJournal() {
        node.store.create(Batches.orders(0));
        write(Batches.padded("first", 10_000));
        node.checkpoint();
        restart(LastRun.Ending.CLEAN);
        write("second");
        write("third");
    }

    @Test
    void aMissingPartitionFolderIsAHoleAndNeverAShorterLog() {
        disk.lose(MemoryDisk.ROOT.resolve("topics"));
        restart(LastRun.Ending.UNCLEAN);

        List<SegmentVerification> suspects = new ArrayList<>();
        node.store.onSuspect(suspects::add);
        assertThat(suspects).extracting(SegmentVerification::baseOffset).containsExactly(0L);
        assertThat(node.onlyLog().state().endOffset()).isEqualTo(3);
        assertThatThrownBy(() -> node.values(node.onlyLog())).hasCauseInstanceOf(DamageException.class);
        assertThat(node.lostRecords).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"checkpoint", "checkpoint.copy"})
    void eitherCopyOfTheCheckpointIsEnough(String copy) {
        disk.overwrite(MemoryDisk.ROOT.resolve(copy), new byte[4]);
        restart(LastRun.Ending.UNCLEAN);

        assertThat(node.values(node.onlyLog())).hasSize(3);
        assertThat(node.lostRecords).isFalse();
    }

    @Test
    void withoutACheckpointTheLossIsReportedAndTheFilesAreKept() {
        disk.flipBit(MemoryDisk.ROOT.resolve("checkpoint"), 9, 0);
        disk.lose(MemoryDisk.ROOT.resolve("checkpoint.copy"));
        restart(LastRun.Ending.CLEAN);

        assertThat(node.lostRecords).isTrue();
        assertThat(node.store.logs()).isEmpty();
        assertThat(disk.files(".log")).singleElement().matches(path -> path.startsWith("/data/damaged/1/topics"));

        node.store.discardQuarantine();
        node.settle();
        assertThat(disk.files("damaged")).isEmpty();
    }

    @Test
    void aStoreThatHasVanishedIsNotTakenForANewOne() {
        disk.list(MemoryDisk.ROOT).forEach(disk::lose);
        restart(LastRun.Ending.CLEAN);

        assertThat(node.lostRecords).isTrue();
    }

    @ParameterizedTest(name = "at byte {0}")
    @ValueSource(ints = {0, 16, 60})
    void damageInTheMiddleOfTheJournalIsNotTakenForItsEnd(int position) {
        disk.flipBit(JOURNAL, position, 7);
        restart(LastRun.Ending.UNCLEAN);

        assertThat(node.lostRecords).isTrue();
        assertThat(node.values(node.onlyLog())).hasSize(1);
        assertThat(disk.files("damaged/1/journal")).hasSize(1);
    }

    @Test
    void aBadLastFrameMayHaveBeenTornAndIsNoKnownLoss() {
        disk.flipBit(JOURNAL, Blocks.BYTES + 60, 0);
        restart(LastRun.Ending.UNCLEAN);

        assertThat(node.lostRecords).isFalse();
        assertThat(node.values(node.onlyLog())).hasSize(2);
    }

    @Test
    void aMissingJournalIsALossOnlyAfterAnUncleanStop() {
        node.checkpoint();
        disk.lose(JOURNAL);
        restart(LastRun.Ending.CLEAN);
        assertThat(node.lostRecords).isFalse();

        disk.lose(JOURNAL);
        restart(LastRun.Ending.UNCLEAN);
        assertThat(node.lostRecords).isTrue();
    }

    @Test
    void noBitOfABatchsHeaderCanFlipUnnoticed() {
        node.checkpoint();
        restart(LastRun.Ending.CLEAN);
        Path segment = disk.files(".log").get(0);
        for (int position = 0; position < RecordBatch.HEADER_BYTES; position++) {
            for (int bit = 0; bit < Byte.SIZE; bit++) {
                disk.flipBit(segment, position, bit);
                assertThatThrownBy(() -> node.values(node.onlyLog()), "byte %d", position)
                        .hasCauseInstanceOf(DamageException.class);
                disk.flipBit(segment, position, bit);
            }
        }
    }

    @Test
    void aFullDiskStillTakesWhatWasAcceptedAndADeletionAndARestart() {
        for (int i = 0; i < 8; i++) {
            node.store.checkSpace();
            node.settle();
        }
        disk.leaveFree(0);
        write(Batches.padded("accepted just before", 40_000));
        assertThat(node.store.isFull()).isTrue();

        disk.leaveFree(0);
        disk.cutPower();
        disk.leaveFree(0);
        restart(LastRun.Ending.UNCLEAN);
        assertThat(node.values(node.onlyLog())).hasSize(4);

        node.store.delete(node.onlyLog());
        node.checkpoint();
        assertThat(disk.files(".log")).isEmpty();
        assertThat(node.failures).isEmpty();
    }

    @Test
    void anotherProgramThatGoesOnFillingTheDiskDoesNotGetTheWholeReserve() {
        for (int i = 0; i < 50; i++) {
            disk.leaveFree(i < 8 ? 1 << 20 : 0);
            node.store.checkSpace();
            node.settle();
        }
        disk.leaveFree(0);
        write(Batches.padded("accepted just before", 40_000));
        node.checkpoint();

        assertThat(node.failures).isEmpty();
    }

    private void write(String value) {
        Batches.append(node.onlyLog(), 0, Batches.of(value));
        node.settle();
    }

    private void restart(LastRun.Ending ending) {
        node = TestStore.open(disk, ending, random);
    }
}
