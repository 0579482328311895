package io.tideline.log.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.tideline.log.disk.Blocks;
import io.tideline.log.disk.DiskProgress;
import io.tideline.log.disk.DiskWorker;
import io.tideline.log.fake.MemoryDisk;
import io.tideline.log.fake.TaskQueue;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A journal of 16 blocks, in which every frame takes one. */
class JournalTest {
    private static final int BLOCKS = 16;

    private final TaskQueue loop = new TaskQueue();
    private final TaskQueue thread = new TaskQueue();
    private final DiskProgress progress = new DiskProgress();
    private final List<JournalPosition> marks = new ArrayList<>();
    private final List<Throwable> failures = new ArrayList<>();
    private Journal journal;
    private int durable;

    @BeforeEach
    void open() throws IOException {
        MemoryDisk disk = new MemoryDisk();
        Path path = JournalFile.in(MemoryDisk.ROOT);
        JournalFile.create(disk, path, BLOCKS * Blocks.BYTES);
        journal = new Journal(
                new JournalFile(disk, path, BLOCKS * Blocks.BYTES),
                JournalPosition.startOf(7),
                new DiskWorker(thread, loop, new DiskWorker.FailureHandler(failures::add), progress),
                loop,
                new Journal.Listener() {
                    @Override
                    public void onSynced() {}

                    @Override
                    public void onHalfFull() {
                        journal.mark(marks::add);
                    }
                },
                progress,
                new SimpleMeterRegistry());
    }

    @AfterEach
    void noWriteFailed() {
        assertThat(failures).isEmpty();
    }

    @Test
    void paddingCountsTowardsTheNextCheckpoint() {
        writeFrames(BLOCKS / 2 - 1);
        assertThat(marks).isEmpty();

        writeFrames(1);
        assertThat(marks).extracting(JournalPosition::offset).containsExactly(8L * Blocks.BYTES);
    }

    @Test
    void aFullJournalGoesOnAsSoonAsSpaceIsReleased() {
        writeFrames(BLOCKS + 1);
        assertThat(durable).isEqualTo(BLOCKS);

        journal.release(marks.get(0));
        settle();

        assertThat(durable).isEqualTo(BLOCKS + 1);
    }

    @Test
    void aHungWriteIsNotHiddenByOtherDiskWork() {
        thread.hold();
        writeFrames(1);
        long hung = progress.stamp();
        progress.step();
        assertThat(progress.stamp()).isEqualTo(hung).isNotEqualTo(DiskProgress.IDLE);

        thread.resume();
        settle();
        assertThat(progress.stamp()).isEqualTo(DiskProgress.IDLE);
    }

    private void writeFrames(int count) {
        for (int i = 0; i < count; i++) {
            journal.append(new JournalEntry(ByteBuffer.allocate(0), ByteBuffer.allocate(2_000)), () -> durable++);
            settle();
        }
    }

    private void settle() {
        TaskQueue.drain(List.of(loop, thread));
    }
}
