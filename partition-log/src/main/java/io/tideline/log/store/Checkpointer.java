package io.tideline.log.store;

import io.micrometer.core.instrument.Counter;
import io.tideline.log.format.Stored;
import io.tideline.log.journal.Journal;
import io.tideline.log.journal.JournalPosition;
import io.tideline.protocol.Invariant;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Takes the checkpoints that free space in the journal. A checkpoint captures the logs that have changed, waits for the
 * journal to reach the same point, has every I/O thread write and sync its segments up to there, and then replaces the
 * checkpoint file. Appends go on meanwhile. Checkpoints may overlap; each passes through every I/O thread, so they
 * finish in order. Owned by the event loop.
 */
final class Checkpointer {
    private record Captured(ReplicaLog log, Stored.Log state, Runnable onDone) {}

    private final CheckpointFile file;
    private final Journal journal;
    private final long journalBytes;
    private final List<IoThread> ioThreads;
    private final Counter checkpoints;

    private final Map<Long, CheckpointEntry> replicas = new LinkedHashMap<>();
    private final Set<ReplicaLog> changed = new LinkedHashSet<>();
    private final List<Long> deleted = new ArrayList<>();
    private long lastJournalOffset;

    Checkpointer(
            CheckpointFile file,
            Stored.Checkpoint last,
            Journal journal,
            List<IoThread> ioThreads,
            Counter checkpoints) {
        this.file = file;
        this.journal = journal;
        this.journalBytes = last.getJournalBytes();
        this.ioThreads = ioThreads;

        this.checkpoints = checkpoints;
        last.getReplicasList().forEach(replica -> replicas.put(replica.getId(), CheckpointEntry.of(replica)));
    }

    void onChanged(ReplicaLog log) {
        changed.add(log);
    }

    void onDeleted(ReplicaLog log) {
        changed.remove(log);
        deleted.add(log.id());
    }

    void checkpoint(long nextReplica, Stored.Times times, Runnable onDone) {
        Round round = new Round(nextReplica, times, onDone);
        changed.clear();
        deleted.clear();
        journal.mark(round::syncSegments);
    }

    private final class Round {
        private final List<Captured> captured = changed.stream()
                .map(log -> new Captured(log, log.capture(), log.onCaptured()))
                .toList();
        private final List<Long> gone = List.copyOf(deleted);
        private final List<CheckpointEntry> synced = new ArrayList<>();
        private final Stored.Times times;
        private final long nextReplica;
        private final Runnable onDone;
        private int threadsLeft = ioThreads.size();

        Round(long nextReplica, Stored.Times times, Runnable onDone) {
            this.times = times;
            this.nextReplica = nextReplica;
            this.onDone = onDone;
        }

        /**
         * The journal is durable up to the capture and no further, so the I/O threads get exactly what was captured.
         */
        void syncSegments(JournalPosition position) {
            captured.forEach(one -> one.log().writeSegments());
            for (IoThread ioThread : ioThreads) {
                List<Captured> onIoThread = captured.stream()
                        .filter(one -> one.log().ioThread() == ioThread)
                        .toList();
                ioThread.worker.require(() -> sync(onIoThread, ioThread), done -> {
                    synced.addAll(done);
                    if (--threadsLeft == 0) {
                        writeFile(position);
                    }
                });
            }
        }

        private void writeFile(JournalPosition position) {
            Invariant.check(position.offset() >= lastJournalOffset, "a checkpoint would replace a later one");
            lastJournalOffset = position.offset();
            synced.forEach(replica -> replicas.put(replica.replica(), replica));
            gone.forEach(replicas::remove);
            Stored.Checkpoint header = CheckpointFile.header(journalBytes, position, nextReplica, times);
            List<CheckpointEntry> all = List.copyOf(replicas.values());
            ioThreads.get(0).worker.require(() -> file.write(header, all), () -> {
                checkpoints.increment();
                journal.release(position);
                captured.forEach(one -> one.onDone().run());
                onDone.run();
            });
        }
    }

    private static List<CheckpointEntry> sync(List<Captured> logs, IoThread ioThread) throws IOException {
        List<CheckpointEntry> replicas = new ArrayList<>();
        for (Captured one : logs) {
            replicas.add(CheckpointEntry.of(one.log().files().sync(one.state())));
            ioThread.worker.step();
        }
        return replicas;
    }
}
