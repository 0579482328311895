package io.tideline.log.fake;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.tideline.log.disk.Disk;
import io.tideline.log.segment.ReadRange;
import io.tideline.log.segment.Records;
import io.tideline.log.store.LastRun;
import io.tideline.log.store.LogStore;
import io.tideline.log.store.ReplicaLog;
import io.tideline.log.store.StoreConfig;
import io.tideline.log.store.StoreThreads;
import io.tideline.protocol.record.BatchRecord;
import io.tideline.protocol.record.RecordBatch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** One life of a small store whose threads the test runs by hand. Dropping it is a crash of the process. */
public final class TestStore implements LastRun {
    public static final StoreConfig SMALL =
            new StoreConfig(256 << 10, 64 << 10, 16 << 10, 256 << 10, 50 << 10, 32 << 10);

    public final TaskQueue loop = new TaskQueue();
    public final TaskQueue journal = new TaskQueue();
    public final List<TaskQueue> ioThreads = List.of(new TaskQueue(), new TaskQueue());
    public final TaskQueue cleaner = new TaskQueue();
    public final List<Throwable> failures = new ArrayList<>();
    public final MeterRegistry meters = new SimpleMeterRegistry();

    /** Counts what is not released. Its leak detector is off, because a crash releases nothing. */
    public final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true, true);

    public final LogStore store;

    /** The wall clock. */
    public long nowMillis = 1_000_000;

    /** Whether recovery reported a loss. */
    public boolean lostRecords;

    private final Ending ending;

    public TestStore(Disk disk, Path folder, Ending ending, Random random) throws IOException {
        this.ending = ending;
        StoreThreads threads =
                new StoreThreads(loop, journal, List.copyOf(ioThreads), List.of(cleaner), () -> {}, failures::add);
        this.store = new LogStore(
                disk, folder, this, SMALL, threads, allocator, random, () -> Instant.ofEpochMilli(nowMillis), meters);
    }

    /** Opens a new store, or one that was not stopped cleanly. */
    public static TestStore open(MemoryDisk disk, Random random) {
        return open(
                disk,
                disk.files("checkpoint").isEmpty() && disk.files("topics").isEmpty()
                        ? Ending.NEVER_USED
                        : Ending.UNCLEAN,
                random);
    }

    public static TestStore open(MemoryDisk disk, Ending ending, Random random) {
        try {
            return new TestStore(disk, MemoryDisk.ROOT, ending, random);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public Ending ending() {
        return ending;
    }

    @Override
    public void onLoss() {
        lostRecords = true;
    }

    public List<TaskQueue> queues() {
        return List.of(loop, journal, ioThreads.get(0), ioThreads.get(1), cleaner);
    }

    public void settle() {
        TaskQueue.drain(queues());
    }

    public void checkpoint() {
        store.checkpoint(() -> {});
        settle();
    }

    public ReplicaLog onlyLog() {
        List<ReplicaLog> logs = List.copyOf(store.logs());
        if (logs.size() != 1) {
            throw new AssertionError("The store has " + logs.size() + " logs");
        }
        return logs.get(0);
    }

    /** Runs an asynchronous read to its end. */
    public <T> T await(BiConsumer<Consumer<T>, Consumer<IOException>> read) {
        List<T> result = new ArrayList<>();
        read.accept(result::add, failure -> {
            throw new UncheckedIOException(failure);
        });
        settle();
        return result.get(0);
    }

    public Records read(ReplicaLog log, ReadRange range) {
        return log.isInMemory(range.offset())
                ? log.readMemory(range)
                : await((then, otherwise) -> log.readDisk(range, then, otherwise));
    }

    /** Every value from the log's start on, committed or not. */
    public List<String> values(ReplicaLog log) {
        List<String> values = new ArrayList<>();
        records(log).forEach((offset, record) -> {
            if (offset != log.state().startOffset() + values.size()) {
                throw new AssertionError("Offset " + offset + " follows a hole");
            }
            values.add(new String(record.value(), UTF_8));
        });
        return values;
    }

    /** What is left of a compacted log, as {@code offset:key=value}, or {@code offset:key} for a tombstone. */
    public List<String> entries(ReplicaLog log) {
        return records(log).values().stream()
                .map(record -> record.offset() + ":" + new String(record.key(), UTF_8)
                        + (record.value() == null ? "" : "=" + new String(record.value(), UTF_8).replace(".", "")))
                .toList();
    }

    private NavigableMap<Long, BatchRecord> records(ReplicaLog log) {
        NavigableMap<Long, BatchRecord> found = new TreeMap<>();
        long end = log.state().endOffset();
        for (long offset = log.state().startOffset(); offset < end; ) {
            Records records = read(log, new ReadRange(offset, end, 20_000, true));
            for (RecordBatch batch : RecordBatch.split(records.bytes())) {
                for (BatchRecord record : batch.records()) {
                    if (found.ceilingKey(record.offset()) != null) {
                        throw new AssertionError("Offset " + record.offset() + " follows " + found.lastKey());
                    }
                    found.put(record.offset(), record);
                }
            }
            records.bytes().release();
            offset = records.endOffset();
        }
        return found.tailMap(log.state().startOffset(), true);
    }
}
