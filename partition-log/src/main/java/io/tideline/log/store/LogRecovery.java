package io.tideline.log.store;

import io.netty.buffer.Unpooled;
import io.tideline.log.disk.DamageException;
import io.tideline.log.disk.Disk;
import io.tideline.log.disk.DiskProgress;
import io.tideline.log.disk.DiskWorker;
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
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Recovers a data folder: replays the journal over the last checkpoint, and writes a new checkpoint. Everything that
 * was replayed is then synced, whether or not it had been before. A crash on the way changes nothing that the next
 * attempt relies on.
 *
 * <p>A damaged segment leaves a hole in a log whose extent is still known, and is repaired later. A damaged journal or
 * checkpoint may leave any log shorter than it was, which is reported as a loss.
 */
final class LogRecovery {
    private static final Logger LOG = LoggerFactory.getLogger(LogRecovery.class);

    /** Replayed batches are gathered up to this much, so that a journal of small frames makes large writes. */
    private static final int GATHER_BYTES = 16 << 20;

    private @Nullable Throwable workerFailure;

    private final Disk disk;
    private final Path folder;
    private final Path journal;
    private final CheckpointFile checkpointFile;
    private final TopicFolders folders;
    private final Quarantine quarantine;
    private final LastRun lastRun;
    private final ByteBuffer staging;
    private final long newJournalBytes;
    private final ProducerBudget producerBudget;

    /**
     * Runs each task on the calling thread. Its first failure is kept, and ends the recovery before the checkpoint is
     * written.
     */
    private final DiskWorker worker = new DiskWorker(
            Runnable::run,
            Runnable::run,
            new DiskWorker.FailureHandler(failure -> workerFailure = failure),
            new DiskProgress());

    private final Map<Long, RecoveringReplica> replicas = new LinkedHashMap<>();
    private long nextReplica;
    private long gatheredBytes;

    LogRecovery(Disk disk, Path folder, TopicFolders folders, LastRun lastRun, StoreConfig config) {
        this.disk = disk;
        this.folder = folder;
        this.journal = JournalFile.in(folder);
        this.checkpointFile = new CheckpointFile(disk, folder);
        this.folders = folders;
        this.quarantine = new Quarantine(disk, folder);
        this.lastRun = lastRun;
        this.staging = config.newStaging();
        this.newJournalBytes = config.journalBytes();
        this.producerBudget = new ProducerBudget(config.producerBytes());
    }

    Stored.Checkpoint run(JournalPosition restart) throws IOException {
        Optional<Stored.Checkpoint> found = checkpointFile.read();
        Stored.Checkpoint last = found.isPresent() ? found.get() : startEmpty();
        nextReplica = last.getNextReplica();
        for (Stored.Replica stored : last.getReplicasList()) {
            add(stored);
        }
        long journalBytes = last.getJournalBytes() == 0 ? newJournalBytes : last.getJournalBytes();
        if (last.getJournalBytes() == 0 || !replay(last)) {
            JournalFile.create(disk, journal, journalBytes);
            disk.syncFolder(folder);
        }
        List<Stored.Replica> recovered = new ArrayList<>();
        for (RecoveringReplica replica : replicas.values()) {
            recovered.add(replica.finish(staging));
        }
        checkWorker();
        Stored.Checkpoint header = CheckpointFile.header(journalBytes, restart, nextReplica, last.getTimes());
        checkpointFile.write(header, recovered.stream().map(CheckpointEntry::of).toList());
        return header.toBuilder().addAllReplicas(recovered).build();
    }

    /** After {@link #run}: the base offsets of a replica's segments that lack bytes. */
    List<Long> shortSegments(long replica) {
        return Objects.requireNonNull(replicas.get(replica)).shortSegments();
    }

    private Stored.Checkpoint startEmpty() throws IOException {
        if (lastRun.ending() != LastRun.Ending.NEVER_USED || disk.exists(folders.root())) {
            List<Path> all = new ArrayList<>(List.of(folders.root(), journal));
            all.addAll(checkpointFile.copies());
            reportLoss("both copies of the checkpoint are damaged or missing", all);
        }
        return Stored.Checkpoint.getDefaultInstance();
    }

    /** Returns whether the journal's file can be used again. */
    private boolean replay(Stored.Checkpoint last) throws IOException {
        try {
            JournalFile.replay(disk, journal, last.getJournalBytes(), CheckpointFile.replayStartOf(last), this::apply);
            return true;
        } catch (DamageException damage) {
            if (lastRun.ending() == LastRun.Ending.UNCLEAN) {
                reportLoss(String.valueOf(damage.getMessage()), List.of(journal));
            }
            return false;
        }
    }

    private void reportLoss(String cause, List<Path> unusable) throws IOException {
        lastRun.onLoss();
        LOG.error(
                "This node has lost records, as {}. It leads no partition that it held until it has copied that from another node. The old files are kept in {} until then",
                cause,
                quarantine.take(unusable));
    }

    private void add(Stored.Replica stored) throws IOException {
        replicas.put(
                stored.getId(),
                new RecoveringReplica(ReplicaFiles.of(stored, folders), stored, worker, producerBudget));
    }

    private void checkWorker() throws IOException {
        if (workerFailure instanceof IOException failure) {
            throw failure;
        }
        if (workerFailure != null) {
            throw new IllegalStateException("Cannot move producers to disk", workerFailure);
        }
    }

    private void apply(JournalEntry entry) throws IOException {
        checkWorker();
        Stored.Change change = Stored.Change.parseFrom(entry.header());
        long id = change.getReplica();
        switch (change.getKindCase()) {
            case CREATE -> {
                add(ReplicaFiles.empty(id, change.getCreate()));
                nextReplica = id + 1;
            }
            case APPEND -> append(replica(id), change.getAppend(), entry.payload());
            case TRUNCATE -> replica(id).truncate(JournalEntries.truncationOf(change.getTruncate()), staging);
            case ROLL -> replica(id).roll();
            case TRIM -> replica(id).trim(change.getTrim(), staging);
            case RESET -> replica(id).reset(change.getReset());
            case SWAP -> replica(id).swap(change.getSwap(), staging);
            case CLEANED -> replica(id).setCleaned(change.getCleaned());
            case HIGH_WATERMARK -> replica(id).commit(change.getHighWatermark());
            case PRODUCERS -> replica(id).addProducers(change.getProducers());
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
