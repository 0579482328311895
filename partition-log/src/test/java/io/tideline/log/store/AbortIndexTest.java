package io.tideline.log.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.log.aborts.AbortIndexDamage;
import io.tideline.log.fake.Batches;
import io.tideline.log.fake.MemoryDisk;
import io.tideline.log.fake.TestStore;
import io.tideline.log.format.Stored;
import io.tideline.log.segment.ReadRange;
import io.tideline.log.segment.Records;
import io.tideline.log.state.LogState;
import io.tideline.protocol.record.Marker;
import io.tideline.protocol.record.RecordBatch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Aborted transactions on their way from the heap to the files beside the segments, and out of the log. */
class AbortIndexTest {
    private static final long SLOW = 1;
    private static final long QUICK = 2;

    private final Random random = new Random(11);
    private final MemoryDisk disk = new MemoryDisk();
    private final NavigableSet<Long> aborted = new TreeSet<>();
    private final Map<Long, List<Long>> open = new HashMap<>();
    private TestStore node = TestStore.open(disk, random);
    private ReplicaLog log = node.store.create(Batches.orders(0));
    private long serial;

    @Test
    void heapHoldsOnlyTheAbortsWhoseBatchesAreInMemory() {
        transact(20_000);

        assertThat(aborted).hasSizeGreaterThan(9_000);
        assertThat(log.capture().getTransactionsList()).isEmpty();
        assertThat(((LogState) log.state()).aborts().heldCount()).isBetween(1, 500);
        assertThat(readAborted()).isEqualTo(aborted);
    }

    @Test
    void oneSegmentWithMoreAbortsThanAFileTakesGetsAnotherFile() {
        SegmentLimits large = new SegmentLimits(Integer.MAX_VALUE, Long.MAX_VALUE);
        for (int i = 0; i < 5_000; i++) {
            aborted.add(log.state().endOffset());
            for (RecordBatch batch : List.of(batchOf(QUICK), markerOf(QUICK, false))) {
                batch.assign(log.state().endOffset(), 0);
                log.append(batch, large);
            }
            commit();
        }
        node.checkpoint();

        assertThat(disk.files(".log")).hasSize(1);
        assertThat(disk.files(".aborts")).hasSize(2);
        assertThat(readAborted()).isEqualTo(aborted);
    }

    @Test
    void transactionThatSpansManySegmentsIsKnownInTheFirst() {
        write(SLOW);
        transact(3_000);
        end(SLOW, false);
        transact(3_000);

        assertThat(readAborted()).contains(0L).isEqualTo(aborted);
    }

    @Test
    void transactionsThatOverlapAtRandomAreToldApart() {
        for (int step = 0; step < 20_000; step++) {
            long producer = random.nextInt(30);
            if (open.containsKey(producer) && random.nextInt(1 + (int) (producer * producer / 4)) == 0) {
                end(producer, random.nextBoolean());
            } else {
                write(producer);
            }
        }
        List.copyOf(open.keySet()).forEach(producer -> end(producer, false));
        node.checkpoint();

        assertThat(readAborted()).isEqualTo(aborted);
    }

    @Test
    void powerCutsForgetNone() {
        for (int life = 0; life < 30; life++) {
            transact(random.nextInt(1_500));
            restart();

            assertThat(readAborted()).isEqualTo(aborted);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void fileThatIsLostOrDamagedFailsOneReadAndIsRebuilt(boolean lost) {
        write(SLOW);
        transact(2_000);
        end(SLOW, false);
        transact(2_000);
        log.advanceLogStartOffset(1_500, 0);
        node.checkpoint();
        restart();
        List<Path> files = disk.files(".aborts");
        assertThat(files).hasSizeGreaterThan(2);
        files.forEach(lost ? disk::lose : file -> disk.flipBit(file, 12, 0));

        List<IOException> failures = new ArrayList<>();
        assertThat(readAborted(failures)).isEqualTo(aborted.tailSet(1_500L));
        assertThat(failures).hasSameSizeAs(files).hasOnlyElementsOfType(AbortIndexDamage.class);

        transact(100);
        restart();
        assertThat(readAborted()).isEqualTo(aborted.tailSet(1_500L));
    }

    @Test
    void filesGoWithTheirSegments() {
        transact(3_000);
        node.checkpoint();
        assertThat(disk.files(".aborts")).hasSameSizeAs(disk.files(".log")).hasSizeGreaterThan(2);

        log.advanceLogStartOffset(log.state().lastSegment().baseOffset(), 0);
        node.settle();
        assertThat(disk.files(".aborts")).hasSize(1);

        node.store.delete(log);
        node.settle();
        assertThat(disk.files(".aborts")).isEmpty();
    }

    @Test
    void abortsInACheckpointOfFormat1CountUntilTheirRecordsAreGone() {
        RecordBatch batch = batchOf(QUICK);
        batch.assign(7, 0);
        LogState state = new LogState(Stored.Log.newBuilder()
                .setEndOffset(10)
                .setHighWatermark(10)
                .addSegments(Stored.Segment.newBuilder().setSizeBytes(1_000))
                .addTransactions(Stored.Transaction.newBuilder()
                        .setProducerId(QUICK)
                        .setFirstOffset(2)
                        .setEndOffset(9)
                        .setFate(Stored.Transaction.Fate.ABORTED))
                .build());

        assertThat(new LogState(state.toStored()).aborts().holds(batch)).isTrue();

        state.advanceLogStartOffset(10, 0);
        assertThat(state.toStored().getTransactionsList()).isEmpty();
    }

    private void transact(int transactions) {
        for (int i = 0; i < transactions; i++) {
            write(QUICK);
            end(QUICK, random.nextBoolean());
        }
    }

    private void write(long producer) {
        open.computeIfAbsent(producer, any -> new ArrayList<>()).add(log.state().endOffset());
        Batches.append(log, 0, batchOf(producer));
    }

    private void end(long producer, boolean commits) {
        List<Long> batches = open.remove(producer);
        aborted.addAll(commits ? List.of() : batches);
        Batches.append(log, 0, markerOf(producer, commits));
        commit();
    }

    private void commit() {
        node.settle();
        log.advanceHighWatermark(log.state().endOffset());
    }

    private void restart() {
        disk.cutPower(random);
        node = TestStore.open(disk, random);
        log = node.onlyLog();
        commit();
    }

    private Set<Long> readAborted() {
        List<IOException> failures = new ArrayList<>();
        Set<Long> found = readAborted(failures);
        assertThat(failures).isEmpty();
        return found;
    }

    private Set<Long> readAborted(List<IOException> failures) {
        Set<Long> found = new TreeSet<>();
        for (long offset = log.state().startOffset(); offset < log.state().endOffset() && failures.size() < 100; ) {
            ReadRange range = new ReadRange(offset, log.state().endOffset(), 20_000, true).markingAborted(true);
            List<Records> read = new ArrayList<>();
            if (log.isInMemory(offset)) {
                read.add(log.readMemory(range));
            } else {
                log.readDisk(range, read::add, failures::add);
                node.settle();
            }
            for (Records records : read) {
                found.addAll(records.abortedBatches());
                records.bytes().release();
                offset = records.endOffset();
            }
        }
        return found;
    }

    private RecordBatch markerOf(long producer, boolean commits) {
        return new Marker(producer, (short) 0, commits, 0, ++serial).toBatch(0);
    }

    private static RecordBatch batchOf(long producer) {
        RecordBatch batch = Batches.sequenced(producer, 0, 0, "value");
        batch.stampTransactional();
        return batch;
    }
}
