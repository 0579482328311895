package io.tideline.log.store;

import com.google.protobuf.CodedOutputStream;
import io.tideline.log.disk.DamageException;
import io.tideline.log.disk.Disk;
import io.tideline.log.disk.DiskFile;
import io.tideline.log.disk.DiskStreams;
import io.tideline.log.format.Stored;
import io.tideline.log.journal.JournalPosition;
import io.tideline.protocol.ThreadOwner;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The node's checkpoint: a CRC-32C and then a protobuf message, replaced whole by a rename. Every log depends on it, so
 * it is kept twice. A crash can leave one copy a checkpoint behind, which does no harm: the journal is freed after
 * both.
 */
final class CheckpointFile {
    private static final Logger LOG = LoggerFactory.getLogger(CheckpointFile.class);

    private static final int BUFFER_BYTES = 256 << 10;

    private final ThreadOwner owner = new ThreadOwner("the checkpoint's file");
    private final Disk disk;
    private final Path folder;
    private final List<Path> copies;

    CheckpointFile(Disk disk, Path folder) {
        this.disk = disk;
        this.folder = folder;
        this.copies = List.of(folder.resolve("checkpoint"), folder.resolve("checkpoint.copy"));
    }

    /** A checkpoint without its replicas. */
    static Stored.Checkpoint header(
            long journalBytes, JournalPosition replayFrom, long nextReplica, Stored.Times times) {
        return Stored.Checkpoint.newBuilder()
                .setJournalBytes(journalBytes)
                .setJournalGeneration(replayFrom.generation())
                .setJournalOffset(replayFrom.offset())
                .setJournalChecksum(replayFrom.checksum())
                .setNextReplica(nextReplica)
                .setTimes(times)
                .build();
    }

    static JournalPosition replayStartOf(Stored.Checkpoint checkpoint) {
        return new JournalPosition(
                checkpoint.getJournalGeneration(), checkpoint.getJournalOffset(), checkpoint.getJournalChecksum());
    }

    List<Path> copies() {
        return copies;
    }

    /** Empty if neither copy is good. */
    Optional<Stored.Checkpoint> read() throws IOException {
        // A process that crashed may have renamed a copy into place and got no further.
        disk.syncFolder(folder);
        for (Path copy : copies) {
            if (disk.exists(copy)) {
                try {
                    return Optional.of(read(copy));
                } catch (DamageException damage) {
                    LOG.warn("Ignoring a damaged copy of the checkpoint: {}", damage.getMessage());
                }
            }
        }
        return Optional.empty();
    }

    void write(Stored.Checkpoint header, List<CheckpointEntry> replicas) throws IOException {
        owner.check();
        for (Path copy : copies) {
            Path next = copy.resolveSibling(copy.getFileName() + ".new");
            try (DiskFile file = disk.open(next, Disk.Access.WRITE)) {
                file.truncate(0);
                CRC32C checksum = new CRC32C();
                CodedOutputStream out = CodedOutputStream.newInstance(
                        new CheckedOutputStream(DiskStreams.writing(file, Integer.BYTES), checksum), BUFFER_BYTES);
                header.writeTo(out);
                for (CheckpointEntry replica : replicas) {
                    replica.writeTo(out);
                }
                out.flush();
                file.write(ByteBuffer.allocate(Integer.BYTES).putInt(0, stored(checksum)), 0);
                file.sync();
            }
            disk.rename(next, copy);
        }
        disk.syncFolder(folder);
    }

    private Stored.Checkpoint read(Path path) throws IOException {
        try (DiskFile file = disk.open(path, Disk.Access.READ)) {
            ByteBuffer expected = ByteBuffer.allocate(Integer.BYTES);
            file.read(expected, 0);
            CRC32C checksum = new CRC32C();
            new CheckedInputStream(message(file), checksum).transferTo(OutputStream.nullOutputStream());
            if (expected.getInt(0) != stored(checksum)) {
                throw new DamageException(path, "has a bad checksum");
            }
            return Stored.Checkpoint.parseFrom(message(file));
        }
    }

    private static InputStream message(DiskFile file) throws IOException {
        return new BufferedInputStream(DiskStreams.reading(file, Integer.BYTES), BUFFER_BYTES);
    }

    /** Inverted, because the plain checksum of nothing is zero and a zeroed file must not pass for an empty node. */
    private static int stored(CRC32C checksum) {
        return ~(int) checksum.getValue();
    }
}
