package io.tideline.log.store;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.tideline.log.disk.Blocks;
import io.tideline.log.fake.Batches;
import io.tideline.log.fake.MemoryDisk;
import io.tideline.log.fake.TestStore;
import io.tideline.log.journal.JournalFile;
import io.tideline.log.segment.Truncation;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.RecordBatchBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * The files of a store that crashed, and what was written to it. One log spans segments and epochs. The journal
 * has frames of every kind to replay, which run across the end of its ring.
 */
final class Specimen {
    static final Path JOURNAL = JournalFile.in(MemoryDisk.ROOT);
    static final int JOURNAL_BYTES = (int) TestStore.SMALL.journalBytes();
    static final Specimen STORE = new Specimen();

    /** Where a frame lies in the journal's file, without its padding, and the logs as they were before it. */
    record Frame(int start, int bytes, Map<ReplicaName, List<RecordBatch>> before) {}

    final MemoryDisk disk = new MemoryDisk();
    final List<Frame> frames = new ArrayList<>();
    final Map<ReplicaName, List<RecordBatch>> logs = new HashMap<>();

    /** Files have been cut or deleted for the frames before this one, so a replay that ends among them finds holes. */
    final int firstFrameAfterRemovals;

    private final Random random = new Random(1);
    private final TestStore node = TestStore.open(disk, random);
    private int nextFrameAt;

    private Specimen() {
        ReplicaLog large = create(0);
        ReplicaLog doomed = create(1);
        append(doomed, 0, 100);
        for (int count = 0; nextFrameAt < JOURNAL_BYTES - 4 * Blocks.BYTES; count++) {
            append(large, count / 8, count % 3 == 0 ? 1_000 : 11_000);
            append(large, count / 8, 200);
            node.checkpoint();
            nextFrameAt = replayStart();
        }
        int epoch = large.state().lastEpoch();
        frame(() -> append(large, epoch, 300));
        frame(() -> dropBatches(large, 3));
        frame(() -> {
            node.store.delete(doomed);
            logs.remove(doomed.name());
        });
        firstFrameAfterRemovals = frames.size();
        frame(() -> append(large, epoch + 1, 20_000));
        frame(() -> append(create(2), 0, 50));
        frame(() -> append(large, epoch + 1, 5_000));
        frame(() -> append(large, epoch + 2, 10));
    }

    private void frame(Runnable change) {
        Map<ReplicaName, List<RecordBatch>> before = new HashMap<>();
        logs.forEach((name, batches) -> before.put(name, List.copyOf(batches)));
        change.run();
        node.settle();
        int entryBytes = ByteBuffer.wrap(disk.bytesOf(JOURNAL)).getInt(nextFrameAt + 2 * Long.BYTES);
        int bytes = 2 * Long.BYTES + Integer.BYTES + entryBytes + Integer.BYTES;
        frames.add(new Frame(nextFrameAt, bytes, before));
        nextFrameAt = (int) Blocks.roundUp(nextFrameAt + bytes) % JOURNAL_BYTES;
    }

    private ReplicaLog create(int partition) {
        logs.put(Batches.orders(partition), new ArrayList<>());
        return node.store.create(Batches.orders(partition));
    }

    private void append(ReplicaLog log, int epoch, int bytes) {
        RecordBatchBuilder builder = new RecordBatchBuilder();
        int count = 1 + random.nextInt(3);
        for (int i = 0; i < count; i++) {
            byte[] value = new byte[bytes / count];
            random.nextBytes(value);
            builder.add(10 * log.state().endOffset() + random.nextInt(50), null, value);
        }
        RecordBatch batch = builder.build();
        Batches.append(log, epoch, batch);
        logs.get(log.name()).add(batch);
    }

    private void dropBatches(ReplicaLog log, int count) {
        List<RecordBatch> batches = logs.get(log.name());
        List<RecordBatch> dropped = batches.subList(batches.size() - count, batches.size());
        long offset = dropped.get(0).baseOffset();
        log.truncate(node.<Truncation>await((then, otherwise) -> log.planTruncation(offset, then, otherwise)));
        dropped.clear();
    }

    private int replayStart() {
        try {
            return (int) new CheckpointFile(disk, MemoryDisk.ROOT)
                            .read()
                            .orElseThrow()
                            .getJournalOffset()
                    % JOURNAL_BYTES;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Where a file's frames or batches start, since damage at random would seldom meet a header. */
    List<Integer> landmarks(Path file) {
        if (file.equals(JOURNAL)) {
            return frames.stream().map(Frame::start).toList();
        }
        List<Integer> starts = new ArrayList<>(List.of(0));
        if (file.toString().endsWith(".log")) {
            ByteBuf bytes = Unpooled.wrappedBuffer(disk.bytesOf(file));
            int at = 0;
            while (at + RecordBatch.HEADER_BYTES <= bytes.capacity()
                    && RecordBatch.at(bytes, at).hasCurrentFormat()) {
                at += RecordBatch.at(bytes, at).sizeInBytes();
                starts.add(at);
            }
        }
        return starts;
    }
}
