package io.tideline.log.store;

import io.micrometer.core.instrument.MeterRegistry;
import io.netty.buffer.ByteBufAllocator;
import io.tideline.log.disk.Disk;
import io.tideline.log.disk.DiskWorker;
import io.tideline.log.format.Stored;
import io.tideline.log.journal.Journal;
import io.tideline.log.journal.JournalEntry;
import io.tideline.log.journal.JournalFile;
import io.tideline.log.journal.JournalPosition;
import io.tideline.log.segment.TopicFolders;
import io.tideline.log.state.LogState;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.PartitionId;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.random.RandomGenerator;

/** All the logs of one node, and the journal, tail and checkpoint that they share. Owned by the event loop once open. */
public final class LogStore implements Closeable {
    private final StoreConfig config;
    private final ByteBufAllocator allocator;
    private final TopicFolders folders;
    private final DiskWorker.Fuse fuse;
    private final JournalFile journalFile;
    private final Journal journal;
    private final Tail tail;
    private final List<Lane> lanes;
    private final Checkpointer checkpointer;

    private final Map<PartitionId, ReplicaLog> logs = new LinkedHashMap<>();
    private final Set<ReplicaLog> newlyDurable = new LinkedHashSet<>();
    private long nextReplica;

    /**
     * Recovers the logs in a folder, or makes a new store there. Blocks.
     *
     * @param random unpredictable to clients, whose records lie in the journal and must not pass for its frames
     * @throws io.tideline.log.disk.DamageException if a file has less in it than was synced to it
     */
    public LogStore(
            Disk disk,
            Path folder,
            StoreConfig config,
            StoreThreads threads,
            ByteBufAllocator allocator,
            RandomGenerator random,
            MeterRegistry meters)
            throws IOException {
        this.config = config;
        this.allocator = allocator;
        this.folders = new TopicFolders(disk, folder);
        JournalPosition start = JournalPosition.startOf(random.nextLong());
        Stored.Checkpoint recovered = new Recovery(disk, folder, folders, allocator).run(config.journalBytes(), start);

        this.fuse = new DiskWorker.Fuse(threads.stopNode());
        this.lanes = threads.lanes().stream()
                .map(thread -> new Lane(new DiskWorker(thread, threads.loop(), fuse)))
                .toList();
        this.tail = new Tail(config.tailBytes());
        this.journalFile = new JournalFile(disk, JournalFile.in(folder), recovered.getJournalBytes());
        DiskWorker journalWorker = new DiskWorker(threads.journal(), threads.loop(), fuse);
        this.journal = new Journal(journalFile, start, journalWorker, threads.loop(), new JournalEvents(), meters);
        this.checkpointer = new Checkpointer(
                new CheckpointFile(disk, folder), recovered, journal, lanes, meters.counter("tideline.checkpoints"));
        this.nextReplica = recovered.getNextReplica();
        recovered.getReplicasList().forEach(this::add);
        meters.gauge("tideline.tail.bytes", tail, Tail::sizeBytes);
    }

    public Collection<ReplicaLog> logs() {
        return List.copyOf(logs.values());
    }

    public ReplicaLog create(ReplicaName name) {
        Invariant.check(!logs.containsKey(name.partition()), "a partition has two logs");
        ReplicaLog log = add(ReplicaFiles.empty(nextReplica++, name.toStored()));
        change(log, Changes.create(log.id(), name), () -> {});
        return log;
    }

    /** The log must not be used afterwards. */
    public void delete(ReplicaLog log) {
        logs.remove(log.name().partition());
        checkpointer.onDeleted(log);
        journal.append(Changes.delete(log.id()), log::deleteFiles);
    }

    /**
     * Runs a task that brings in more records once the tail has room: at once if it has, else in turn. Those who wait
     * here stop reading from their connections, which is how a slow disk slows its writers.
     */
    public void whenRoom(Runnable task) {
        tail.whenRoom(task);
    }

    /** Writes out and syncs every change made so far, which leaves nothing in the journal to replay. */
    public void checkpoint(Runnable onDone) {
        checkpointer.checkpoint(nextReplica, onDone);
    }

    /** For any thread. No disk work starts from now on, so none can land on the files of a store opened later. */
    public void halt() {
        fuse.blow();
    }

    /** Lets go of memory and files and writes nothing. The store's threads must have stopped. */
    @Override
    public void close() throws IOException {
        tail.releaseAll();
        journalFile.close();
    }

    StoreConfig config() {
        return config;
    }

    ByteBufAllocator allocator() {
        return allocator;
    }

    Journal journal() {
        return journal;
    }

    Tail tail() {
        return tail;
    }

    /** Journals a change that has just been made to a log's state. */
    void change(ReplicaLog log, JournalEntry entry, Runnable onDurable) {
        onChanged(log);
        journal.append(entry, onDurable);
    }

    void onChanged(ReplicaLog log) {
        checkpointer.onChanged(log);
    }

    void onDurableEndMoved(ReplicaLog log) {
        newlyDurable.add(log);
    }

    private ReplicaLog add(Stored.Replica stored) {
        ReplicaFiles files = ReplicaFiles.of(stored, folders, allocator);
        PartitionId partition = files.name().partition();
        // By partition and not by incarnation, so that an old one's folder is gone before a new one writes there.
        Lane lane = lanes.get(Math.floorMod(partition.topicId().hashCode() + partition.index(), lanes.size()));
        ReplicaLog log = new ReplicaLog(this, files, lane, new LogState(stored.getLog()));
        logs.put(partition, log);
        return log;
    }

    private final class JournalEvents implements Journal.Listener {
        @Override
        public void onSynced() {
            newlyDurable.forEach(ReplicaLog::announceDurableEnd);
            newlyDurable.clear();
            tail.makeRoom();
        }

        @Override
        public void onHalfFull() {
            checkpoint(() -> {});
        }
    }
}
