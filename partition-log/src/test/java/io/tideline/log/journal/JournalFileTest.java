package io.tideline.log.journal;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.log.disk.Blocks;
import io.tideline.log.disk.DamageException;
import io.tideline.log.fake.MemoryDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Entries are told apart by the sizes of their payloads. */
class JournalFileTest {
    private static final int CAPACITY = 64 * Blocks.BYTES;
    private static final Path PATH = JournalFile.in(MemoryDisk.ROOT);
    private static final JournalPosition START = JournalPosition.startOf(7);

    private final MemoryDisk disk = new MemoryDisk();
    private JournalFile file;

    @BeforeEach
    void create() throws IOException {
        JournalFile.create(disk, PATH, CAPACITY);
        disk.syncFolder(MemoryDisk.ROOT);
        file = new JournalFile(disk, PATH, CAPACITY);
    }

    @Test
    void aNewJournalSurvivesAPowerCut() throws IOException {
        disk.cutPower();

        assertThat(replay(START)).isEmpty();
    }

    @Test
    void aFrameThatRunsPastTheFilesEndGoesOnAtItsStart() throws IOException {
        JournalPosition lastBlock = new JournalPosition(7, CAPACITY - Blocks.BYTES, 0);

        write(write(lastBlock, 10_000), 1);

        assertThat(replay(lastBlock)).containsExactly(10_000, 1);
    }

    @Test
    void framesThatEndAroundABlockBoundaryDoNotOverlap() throws IOException {
        List<Integer> sizes = new ArrayList<>();
        JournalPosition end = START;
        for (int size = Blocks.BYTES - 36; size <= Blocks.BYTES - 24; size++) {
            end = write(end, size);
            sizes.add(size);
        }

        assertThat(replay(START)).isEqualTo(sizes);
    }

    @Test
    void aFrameThatFollowedAnotherPredecessorIsNotReplayed() throws IOException {
        write(write(START, 1), 2);

        write(START, 3);

        assertThat(replay(START)).containsExactly(3);
    }

    @Test
    void aLongFrameWithOneSuccessorIsDamagedAndNotTorn() throws IOException {
        write(write(write(START, 1), 6_000), 2);

        disk.flipBit(PATH, Blocks.BYTES + 100, 0);

        assertThatThrownBy(() -> replay(START))
                .isInstanceOf(DamageException.class)
                .hasMessageEndingWith("is damaged at byte 4096");
    }

    private JournalPosition write(JournalPosition at, int payloadBytes) throws IOException {
        ByteBuffer payload = ByteBuffer.wrap("x".repeat(payloadBytes).getBytes(US_ASCII));
        JournalEntry entry = new JournalEntry(ByteBuffer.allocate(0), payload);
        return file.write(at, List.of(entry), entry.sizeInBytes());
    }

    private List<Integer> replay(JournalPosition from) throws IOException {
        List<Integer> sizes = new ArrayList<>();
        JournalFile.replay(
                disk, PATH, CAPACITY, from, entry -> sizes.add(entry.payload().remaining()));
        return sizes;
    }
}
