package io.tideline.log.store;

import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.tideline.log.disk.Blocks;
import io.tideline.log.disk.DamageException;
import io.tideline.log.disk.Disk;
import io.tideline.log.format.Stored;
import io.tideline.log.journal.JournalEntry;
import io.tideline.log.journal.JournalFile;
import io.tideline.log.journal.JournalPosition;
import io.tideline.log.segment.TopicFolders;
import io.tideline.protocol.record.RecordBatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Brings a data folder from wherever it stopped to a new checkpoint with an empty journal. Everything that was replayed
 * is then synced, whether or not it had been before. A crash on the way changes nothing that the next attempt relies on.
 */
final class Recovery {
    /** Replayed batches are gathered up to this much, so that a journal of small frames makes large writes. */
    private static final int GATHER_BYTES = 16 << 20;

    private final Disk disk;
    private final Path folder;
    private final Path journal;
    private final CheckpointFile checkpointFile;
    private final TopicFolders folders;
    private final ByteBufAllocator allocator;
    private final ByteBuffer staging;

    private final Map<Long, RecoveringReplica> replicas = new LinkedHashMap<>();
    private long nextReplica;
    private long gatheredBytes;

    Recovery(Disk disk, Path folder, TopicFolders folders, ByteBufAllocator allocator) {
        this.disk = disk;
        this.folder = folder;
        this.journal = JournalFile.in(folder);
        this.checkpointFile = new CheckpointFile(disk, folder);
        this.folders = folders;
        this.allocator = allocator;
        this.staging = Blocks.allocate(Lane.STAGING_BYTES);
    }

    Stored.Checkpoint run(long newJournalBytes, JournalPosition restart) throws IOException {
        if (!checkpointFile.exists() && !disk.exists(journal) && !folders.exist()) {
            // The checkpoint comes first, so that a journal without one is always damage and never a new folder.
            checkpointFile.write(Stored.Checkpoint.getDefaultInstance());
        }
        Stored.Checkpoint last = checkpointFile.read();
        long journalBytes = last.getJournalBytes();
        if (journalBytes == 0) {
            journalBytes = newJournalBytes;
            JournalFile.create(disk, journal, journalBytes);
            disk.syncFolder(folder);
        } else {
            nextReplica = last.getNextReplica();
            for (Stored.Replica stored : last.getReplicasList()) {
                add(stored);
            }
            JournalFile.replay(disk, journal, journalBytes, CheckpointFile.replayStartOf(last), this::apply);
        }
        List<Stored.Replica> recovered = new ArrayList<>();
        for (RecoveringReplica replica : replicas.values()) {
            recovered.add(replica.finish(staging));
        }
        Stored.Checkpoint next = CheckpointFile.of(journalBytes, restart, nextReplica, recovered);
        checkpointFile.write(next);
        return next;
    }

    private void add(Stored.Replica stored) throws IOException {
        replicas.put(stored.getId(), new RecoveringReplica(ReplicaFiles.of(stored, folders, allocator), stored));
    }

    private void apply(JournalEntry entry) throws IOException {
        Stored.Change change = Stored.Change.parseFrom(entry.header());
        long id = change.getReplica();
        switch (change.getKindCase()) {
            case CREATE -> {
                add(ReplicaFiles.empty(id, change.getCreate()));
                nextReplica = id + 1;
            }
            case APPEND -> append(replica(id), change.getAppend(), entry.payload());
            case TRUNCATE -> replica(id).truncate(Changes.cutOf(change.getTruncate()), staging);
            case DELETE -> {
                replica(id).delete();
                replicas.remove(id);
            }
            case KIND_NOT_SET -> throw new DamageException(journal, "has an entry of an unknown kind");
        }
    }

    private void append(RecoveringReplica replica, Stored.Append append, ByteBuffer batch) throws IOException {
        replica.append(append, RecordBatch.at(Unpooled.wrappedBuffer(batch), 0));
        gatheredBytes += batch.remaining();
        if (gatheredBytes >= GATHER_BYTES) {
            for (RecoveringReplica each : replicas.values()) {
                each.writeGathered(staging);
            }
            gatheredBytes = 0;
        }
    }

    private RecoveringReplica replica(long id) throws DamageException {
        RecoveringReplica replica = replicas.get(id);
        if (replica == null) {
            throw new DamageException(journal, "changes a replica that the checkpoint does not list");
        }
        return replica;
    }
}
