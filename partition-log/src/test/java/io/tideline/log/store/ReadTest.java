package io.tideline.log.store;

import static io.tideline.log.fake.Batches.append;
import static io.tideline.log.fake.Batches.orders;
import static io.tideline.log.fake.Batches.padded;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.log.disk.DamageException;
import io.tideline.log.disk.LocalDisk;
import io.tideline.log.fake.Batches;
import io.tideline.log.fake.MemoryDisk;
import io.tideline.log.fake.TaskQueue;
import io.tideline.log.fake.TestStore;
import io.tideline.log.segment.ReadRange;
import io.tideline.log.segment.Records;
import io.tideline.protocol.record.CompressionType;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.RecordBatchBuilder;
import io.tideline.protocol.record.TimestampedOffset;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reading by offset and by time, from the tail and from segments, and the bound on the tail. */
class ReadTest {
    private final Random random = new Random(2);
    private final MemoryDisk disk = new MemoryDisk();
    private final TestStore node = TestStore.open(disk, random);
    private final ReplicaLog log = node.store.create(orders(0));

    @Test
    void everyOffsetIsFoundInItsBatchWhetherInMemoryOrInAnySegment() {
        fill(300);
        assertThat(disk.files(".log")).hasSizeGreaterThan(3);
        assertThat(log.isInMemory(0)).isFalse();
        assertThat(log.isInMemory(599)).isTrue();

        assertEveryOffsetIsFound();
    }

    @Test
    void aLostOrDamagedIndexIsRebuilt() throws IOException {
        fill(300);
        List<Path> indexes = disk.files(".index");
        byte[] first = disk.bytesOf(indexes.get(0));
        byte[] second = disk.bytesOf(indexes.get(1));
        disk.delete(indexes.get(0));
        disk.overwrite(indexes.get(1), new byte[second.length]);
        disk.overwrite(indexes.get(2), new byte[30]);

        assertEveryOffsetIsFound();
        assertThat(disk.bytesOf(indexes.get(0))).isEqualTo(first);
        assertThat(disk.bytesOf(indexes.get(1))).isEqualTo(second);
    }

    @Test
    void aReadStopsAtItsLimitsButCanAskForItsFirstBatchWhole() {
        fill(300);
        for (long offset : new long[] {10, 590}) {
            assertThat(endOf(new ReadRange(offset, offset + 4, 1 << 20, false))).isEqualTo(offset + 4);
            assertThat(endOf(new ReadRange(offset, 600, 5_000, false))).isEqualTo(offset + 4);
            assertThat(endOf(new ReadRange(offset, 600, 10, false))).isEqualTo(offset);
            assertThat(endOf(new ReadRange(offset, 600, 10, true))).isEqualTo(offset + 2);
        }
    }

    @Test
    void aDamagedBatchIsNotServed() {
        fill(300);
        Path segment = disk.files(".log").get(0);
        byte[] bytes = disk.bytesOf(segment);
        bytes[500] ^= 1;
        disk.overwrite(segment, bytes);

        assertThatThrownBy(() -> node.values(log)).hasCauseInstanceOf(DamageException.class);
        assertThat(node.failures).isEmpty();
    }

    @Test
    void timeLookupsAgreeWithAScanOfTheCommittedRecords() {
        List<Long> timestamps = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            RecordBatchBuilder batch = new RecordBatchBuilder()
                    .compression(List.of(CompressionType.values()).get(i % 5));
            for (int j = 0; j < 3; j++) {
                timestamps.add(10L * i + random.nextInt(300));
                byte[] value = new byte[600];
                random.nextBytes(value);
                batch.add(timestamps.get(timestamps.size() - 1), null, value);
            }
            append(log, 0, batch.build());
            node.settle();
        }
        log.advanceHighWatermark(450);
        List<Long> committed = timestamps.subList(0, 450);

        for (long time = 0; time < 2_400; time += 37) {
            long wanted = time;
            Optional<TimestampedOffset> found =
                    node.await((then, otherwise) -> log.findByTime(wanted, then, otherwise));
            assertThat(found).isEqualTo(firstAtOrAfter(committed, wanted));
        }
        Optional<TimestampedOffset> latest = node.await(log::findLatestByTime);
        assertThat(latest)
                .isEqualTo(firstAtOrAfter(
                        committed, committed.stream().max(Long::compare).orElseThrow()));
    }

    @Test
    void anEmptyLogHasNoFilesAndNothingToFind() {
        node.checkpoint();

        Optional<TimestampedOffset> latest = node.await(log::findLatestByTime);
        assertThat(latest).isEmpty();
        assertThat(disk.files("topics")).isEmpty();
    }

    @Test
    void writersWaitWhileTheDiskIsBehindAndNeverForTheHighWatermark() throws IOException {
        node.ioThreads.forEach(TaskQueue::hold);
        fill(40);
        AtomicBoolean admitted = new AtomicBoolean();
        node.store.whenRoom(() -> admitted.set(true));
        node.settle();
        assertThat(admitted).isFalse();

        node.ioThreads.forEach(TaskQueue::resume);
        node.settle();
        assertThat(admitted).isTrue();
        assertThat(log.state().highWatermark()).isZero();
        assertThat(node.allocator.metric().usedDirectMemory()).isBetween(1L, TestStore.SMALL.tailBytes());

        node.values(log);
        node.store.close();
        assertThat(node.allocator.metric().usedDirectMemory()).isZero();
    }

    @Test
    void onARealDiskACheckpointLeavesSegmentsThatHoldTheBatchesAndNothingElse(@TempDir Path folder) throws IOException {
        TestStore real = new TestStore(LocalDisk.holding(folder), folder, LastRun.Ending.NEVER_USED, random);
        ReplicaLog realLog = real.store.create(orders(0));
        RecordBatch first = Batches.of("first");
        RecordBatch second = Batches.of(padded("second", 5_000));
        append(realLog, 0, first);
        real.checkpoint();
        append(realLog, 0, second);
        real.settle();
        real.store.close();

        TestStore reopened = new TestStore(LocalDisk.holding(folder), folder, LastRun.Ending.UNCLEAN, random);
        assertThat(reopened.values(reopened.onlyLog())).containsExactly("first", padded("second", 5_000));
        Path segment = folder.resolve("topics/orders/AAAAAAAAAAEAAAAAAAAAAQ-0/00000000000000000000.log");
        assertThat(segment).hasSize(first.sizeInBytes() + second.sizeInBytes());

        reopened.store.delete(reopened.onlyLog());
        reopened.settle();
        reopened.store.close();
        try (Stream<Path> topics = Files.list(folder.resolve("topics"))) {
            assertThat(topics).isEmpty();
        }
    }

    @Test
    void aSmallReadHoldsLittleMemoryWhateverItWasAllowed() {
        fill(300);
        long before = node.allocator.metric().usedDirectMemory();
        Records records = node.read(log, new ReadRange(0, 2, 90_000, true));
        assertThat(node.allocator.metric().usedDirectMemory() - before)
                .isEqualTo(records.bytes().readableBytes());
    }

    /** Appends batches of two records and a little over 2,000 bytes. */
    private void fill(int batches) {
        for (int i = 0; i < batches; i++) {
            append(log, 0, Batches.of(padded("a" + i, 1_000), padded("b" + i, 1_000)));
            node.settle();
        }
    }

    private void assertEveryOffsetIsFound() {
        for (long offset = 0; offset < log.state().endOffset(); offset++) {
            Records records = node.read(log, new ReadRange(offset, log.state().endOffset(), 1, true));
            assertThat(RecordBatch.split(records.bytes()))
                    .extracting(RecordBatch::baseOffset)
                    .isEqualTo(Arrays.asList(offset - offset % 2));
            records.bytes().release();
        }
    }

    private long endOf(ReadRange range) {
        Records records = node.read(log, range);
        records.bytes().release();
        return records.endOffset();
    }

    private static Optional<TimestampedOffset> firstAtOrAfter(List<Long> timestamps, long wanted) {
        return IntStream.range(0, timestamps.size())
                .filter(offset -> timestamps.get(offset) >= wanted)
                .mapToObj(offset -> new TimestampedOffset(timestamps.get(offset), offset, 0))
                .findFirst();
    }
}
