package io.tideline.log.store;

import io.tideline.log.disk.DamageException;
import io.tideline.log.disk.Disk;
import io.tideline.log.disk.DiskFile;
import io.tideline.log.format.Stored;
import io.tideline.log.journal.JournalPosition;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Collection;
import java.util.zip.CRC32C;

/** The node's checkpoint: a CRC-32C and then a protobuf message, replaced whole by a rename. */
final class CheckpointFile {
    private final Disk disk;
    private final Path folder;
    private final Path path;

    CheckpointFile(Disk disk, Path folder) {
        this.disk = disk;
        this.folder = folder;
        this.path = folder.resolve("checkpoint");
    }

    static Stored.Checkpoint of(
            long journalBytes, JournalPosition replayFrom, long nextReplica, Collection<Stored.Replica> replicas) {
        return Stored.Checkpoint.newBuilder()
                .setJournalBytes(journalBytes)
                .setJournalGeneration(replayFrom.generation())
                .setJournalOffset(replayFrom.offset())
                .setJournalChecksum(replayFrom.checksum())
                .setNextReplica(nextReplica)
                .addAllReplicas(replicas)
                .build();
    }

    static JournalPosition replayStartOf(Stored.Checkpoint checkpoint) {
        return new JournalPosition(
                checkpoint.getJournalGeneration(), checkpoint.getJournalOffset(), checkpoint.getJournalChecksum());
    }

    boolean exists() {
        return disk.exists(path);
    }

    Stored.Checkpoint read() throws IOException {
        if (!exists()) {
            throw new DamageException(path, "is missing");
        }
        // A process that crashed may have renamed this file into place and got no further.
        disk.syncFolder(folder);
        try (DiskFile file = disk.open(path, Disk.Access.READ)) {
            ByteBuffer bytes = ByteBuffer.allocate(Math.toIntExact(file.size()));
            file.read(bytes, 0);
            if (bytes.flip().remaining() < Integer.BYTES || bytes.getInt() != checksum(bytes.slice())) {
                throw new DamageException(path, "has a bad checksum");
            }
            return Stored.Checkpoint.parseFrom(bytes);
        }
    }

    void write(Stored.Checkpoint checkpoint) throws IOException {
        byte[] message = checkpoint.toByteArray();
        Path next = folder.resolve("checkpoint.new");
        try (DiskFile file = disk.open(next, Disk.Access.WRITE)) {
            file.truncate(0);
            file.write(ByteBuffer.allocate(Integer.BYTES).putInt(0, checksum(ByteBuffer.wrap(message))), 0);
            file.write(ByteBuffer.wrap(message), Integer.BYTES);
            file.sync();
        }
        disk.rename(next, path);
        disk.syncFolder(folder);
    }

    /** Inverted, because the plain checksum of nothing is zero and a zeroed file must not pass for an empty node. */
    private static int checksum(ByteBuffer message) {
        CRC32C checksum = new CRC32C();
        checksum.update(message);
        return ~(int) checksum.getValue();
    }
}
