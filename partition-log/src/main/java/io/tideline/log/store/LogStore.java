package io.tideline.log.store;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.buffer.ByteBufAllocator;
import io.tideline.log.disk.Disk;
import io.tideline.log.disk.DiskProgress;
import io.tideline.log.disk.DiskWorker;
import io.tideline.log.disk.ReservingDisk;
import io.tideline.log.format.Stored;
import io.tideline.log.journal.Journal;
import io.tideline.log.journal.JournalEntry;
import io.tideline.log.journal.JournalFile;
import io.tideline.log.journal.JournalPosition;
import io.tideline.log.segment.Drafts;
import io.tideline.log.segment.TopicFolders;
import io.tideline.log.state.LogState;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.ThreadOwner;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All the logs of one node, and the journal, tail cache and checkpoint that they share. Owned by the event loop once
 * open.
 */
public final class LogStore implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(LogStore.class);

    private final ThreadOwner owner = new ThreadOwner("the log store");
    private final ReservingDisk disk;
    private final Quarantine quarantine;
    private final DiskProgress progress = new DiskProgress();
    private final RandomGenerator random;
    private final StoreConfig config;
    private final ByteBufAllocator allocator;
    private final TopicFolders folders;
    private final DiskWorker.FailureHandler failureHandler;
    private final JournalFile journalFile;
    private final Journal journal;
    private final TailCache tail;
    private final List<IoThread> ioThreads;
    private final List<IoThread> cleaners;
    private final Drafts drafts;
    private final InstantSource clock;
    private final Checkpointer checkpointer;
    private final ProducerBudget producerBudget;
    private final ProducerLoads producerLoads;

    private final Map<PartitionId, ReplicaLog> logs = new LinkedHashMap<>();
    private final Set<ReplicaLog> newlyDurable = new LinkedHashSet<>();
    private final List<SegmentVerification> suspectsOfRecovery = new ArrayList<>();
    private Consumer<SegmentVerification> onSuspect = suspectsOfRecovery::add;
    private Consumer<ReplicaLog> onProducersLost = log -> {};
    private Stored.Times times;
    private long nextReplica;
    private boolean hasQuarantine;
    private boolean checkingSpace;
    private boolean stopping;
    private LongSupplier stamps = this::nowMillis;

    /**
     * Recovers the logs in a folder, or makes a new store there. Blocks.
     *
     * @param random unpredictable to clients, whose records lie in the journal and must not pass for its frames
     */
    public LogStore(
            Disk plainDisk,
            Path folder,
            LastRun lastRun,
            StoreConfig config,
            StoreThreads threads,
            ByteBufAllocator allocator,
            RandomGenerator random,
            InstantSource clock,
            MeterRegistry meters)
            throws IOException {
        this.disk = new ReservingDisk(plainDisk, folder, config.reserveBytes());
        this.quarantine = new Quarantine(disk, folder);
        this.random = random;
        this.clock = clock;
        this.config = config;
        this.allocator = allocator;
        this.folders = new TopicFolders(disk, folder, progress);
        JournalPosition start = JournalPosition.startOf(random.nextLong());
        LogRecovery recovery = new LogRecovery(disk, folder, folders, lastRun, config);
        Stored.Checkpoint recovered = recovery.run(start);
        this.hasQuarantine = !quarantine.isEmpty();
        disk.replenish();

        this.failureHandler = new DiskWorker.FailureHandler(threads.stopNode());
        this.ioThreads = threads.ioThreads().stream()
                .map(thread -> new IoThread(new DiskWorker(thread, threads.loop(), failureHandler, progress), config))
                .toList();
        // Cleaners get a DiskProgress that nobody watches: their work must not hide a stall of the writes.
        this.cleaners = threads.cleaners().stream()
                .map(thread -> new IoThread(
                        new DiskWorker(
                                thread, threads.loop(), failureHandler, new DiskProgress(), threads.cleanerPause()),
                        config))
                .toList();
        this.drafts = new Drafts(plainDisk, folder, disk::spareBytes, lastGeneration(recovered));
        this.tail = new TailCache(config.tailBytes(), config.tailHeapBytes(), progress);
        this.journalFile = new JournalFile(disk, JournalFile.in(folder), recovered.getJournalBytes());
        DiskWorker journalWorker = new DiskWorker(threads.journal(), threads.loop(), failureHandler, progress);
        this.journal =
                new Journal(journalFile, start, journalWorker, threads.loop(), new JournalEvents(), progress, meters);
        this.checkpointer = new Checkpointer(
                new CheckpointFile(disk, folder),
                recovered,
                journal,
                ioThreads,
                Counter.builder("tideline.checkpoints")
                        .description("Checkpoints finished")
                        .register(meters));
        this.producerBudget = new ProducerBudget(config.producerBytes());
        this.producerLoads = new ProducerLoads(this, producerBudget, meters);
        this.nextReplica = recovered.getNextReplica();
        this.times = recovered.getTimes();
        for (Stored.Replica stored : recovered.getReplicasList()) {
            ReplicaLog log = add(stored);
            recovery.shortSegments(stored.getId()).forEach(baseOffset -> log.suspect(baseOffset, baseOffset));
        }
        Gauge.builder("tideline.disk.full", disk, reserving -> reserving.isFull() ? 1 : 0)
                .description("1 while the node takes no records for lack of space")
                .register(meters);
        Gauge.builder("tideline.producers.memory.bytes", producerBudget, ProducerBudget::usedBytes)
                .description("Heap held by idempotent producers")
                .register(meters);
        Gauge.builder("tideline.producers.memory.limit.bytes", config::producerBytes)
                .description("Heap for idempotent producers, past which the quietest move to disk")
                .register(meters);
        Gauge.builder("tideline.tail.bytes", tail, TailCache::sizeBytes)
                .description("Memory held by recent batches")
                .register(meters);
    }

    public Collection<ReplicaLog> logs() {
        return List.copyOf(logs.values());
    }

    public Optional<ReplicaLog> log(PartitionId partition) {
        owner.check();
        return Optional.ofNullable(logs.get(partition));
    }

    /** The first call on the event loop. */
    public void start() {
        owner.check();
        logs().forEach(log -> log.producers().spiller().review());
    }

    /**
     * Asserts that the caller is on the event loop, which owns the store, its logs and the replicas on them. The first
     * caller becomes the owner, so constructors, which run on the thread that starts the node, must not call this.
     */
    public void checkOwner() {
        owner.check();
    }

    public ProducerLoads producerLoads() {
        return producerLoads;
    }

    public List<IoThread> cleaners() {
        return cleaners;
    }

    /** Sets where {@link #stampMillis} comes from. */
    public void stampWith(LongSupplier source) {
        stamps = source;
    }

    /** The time to store with something that will expire by it. */
    public long stampMillis() {
        return stamps.getAsLong();
    }

    /** The state of the clock by which the logs' times were stored. It is kept in the checkpoint. */
    public Stored.Times times() {
        return times;
    }

    /** It becomes durable with the next checkpoint, together with any change that has been made to the logs' times. */
    public void setTimes(Stored.Times next) {
        owner.check();
        times = next;
    }

    public long nowMillis() {
        return clock.millis();
    }

    public RandomGenerator random() {
        return random;
    }

    public ReplicaLog create(ReplicaName name) {
        owner.check();
        Invariant.check(!logs.containsKey(name.partition()), "a partition has two logs");
        ReplicaLog log = add(ReplicaFiles.empty(nextReplica++, name.toStored()));
        change(log, JournalEntries.create(log.id(), name), () -> {});
        return log;
    }

    /** The log must not be used afterwards. */
    public void delete(ReplicaLog log) {
        owner.check();
        boolean wasListed = logs.remove(log.name().partition(), log);
        Invariant.check(wasListed, "a log was deleted twice");
        log.onDeleted();
        checkpointer.onDeleted(log);
        journal.append(JournalEntries.delete(log.id()), log::deleteFiles);
    }

    /**
     * Runs a task that brings in more records once the tail cache has room: at once if it has, and otherwise in order
     * of arrival. Those who wait here stop reading from their connections, which is how a slow disk slows its writers.
     */
    public void whenRoom(Runnable task) {
        owner.check();
        tail.whenRoom(task);
    }

    /** Whether the disk has no room for new records. Those taken already can still be written. */
    public boolean isFull() {
        return disk.isFull();
    }

    /** Brings {@link #isFull} up to date in the background. To be called several times a second. */
    public void checkSpace() {
        owner.check();
        if (!checkingSpace) {
            checkingSpace = true;
            ioThreads
                    .get(0)
                    .worker
                    .attempt(
                            () -> {
                                disk.replenish();
                                return true;
                            },
                            done -> checkingSpace = false,
                            failure -> {
                                checkingSpace = false;
                                LOG.debug("Cannot keep the reserve of disk space", failure);
                            });
        }
    }

    /** For any thread. */
    public DiskProgress progress() {
        return progress;
    }

    /** Sets the listener for segments that may be damaged. It is first given those that recovery found too short. */
    public void onSuspect(Consumer<SegmentVerification> listener) {
        onSuspect = listener;
        suspectsOfRecovery.forEach(listener);
        suspectsOfRecovery.clear();
    }

    /** Sets the listener for logs that lose producers from now on. */
    public void watchLostProducers(Consumer<ReplicaLog> listener) {
        onProducersLost = listener;
    }

    /**
     * A verification for every segment, in a random order, so that no segment is left out by a node that restarts
     * often.
     */
    public List<SegmentVerification> routineVerifications() {
        List<SegmentVerification> all = logs.values().stream()
                .flatMap(ReplicaLog::routineVerifications)
                .collect(Collectors.toCollection(ArrayList::new));
        Collections.shuffle(all, new Random(random.nextLong()));
        return all;
    }

    /** Whether files that a recovery could not use are being kept. */
    public boolean hasQuarantine() {
        return hasQuarantine;
    }

    public void discardQuarantine() {
        hasQuarantine = false;
        ioThreads
                .get(0)
                .worker
                .attempt(
                        () -> {
                            quarantine.discard(progress);
                            return true;
                        },
                        done -> LOG.info(
                                "Deleted the damaged files that were kept, as every replica here is in sync again"),
                        failure -> LOG.warn("Cannot delete the damaged files that were kept: {}", failure.toString()));
    }

    /** Writes out and syncs every change made so far, which leaves nothing in the journal to replay. */
    public void checkpoint(Runnable onDone) {
        owner.check();
        checkpointer.checkpoint(nextReplica, times, onDone);
    }

    /** No rewritten segment enters a log from now on, so that a last checkpoint holds everything. */
    public void stopRewrites() {
        stopping = true;
    }

    /** Safe for any thread. No disk work starts from now on, so none can land on the files of a store opened later. */
    public void halt() {
        failureHandler.trip();
    }

    /** Releases memory and closes files, and writes nothing. The store's threads must have stopped. */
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

    ProducerBudget producerBudget() {
        return producerBudget;
    }

    Drafts drafts() {
        return drafts;
    }

    boolean isStopping() {
        return stopping;
    }

    Journal journal() {
        return journal;
    }

    TailCache tail() {
        return tail;
    }

    /** Journals a change that has just been made to a log's state. */
    void change(ReplicaLog log, JournalEntry entry, Runnable onDurable) {
        onChanged(log);
        journal.append(entry, onDurable);
    }

    void suspect(SegmentVerification verification) {
        onSuspect.accept(verification);
    }

    void onProducersLost(ReplicaLog log) {
        onProducersLost.accept(log);
    }

    void onChanged(ReplicaLog log) {
        owner.check();
        // A replay would take the change for damage to the journal.
        Invariant.check(!log.isDeleted(), "a deleted log was changed");
        checkpointer.onChanged(log);
    }

    void onDurableEndMoved(ReplicaLog log) {
        newlyDurable.add(log);
    }

    private static long lastGeneration(Stored.Checkpoint checkpoint) {
        return checkpoint.getReplicasList().stream()
                .flatMap(replica -> replica.getLog().getSegmentsList().stream())
                .mapToLong(Stored.Segment::getGeneration)
                .max()
                .orElse(0);
    }

    private ReplicaLog add(Stored.Replica stored) {
        ReplicaFiles files = ReplicaFiles.of(stored, folders);
        PartitionId partition = files.name().partition();
        // By partition and not by incarnation, so that an old one's folder is gone before a new one writes there.
        IoThread ioThread =
                ioThreads.get(Math.floorMod(partition.topicId().hashCode() + partition.index(), ioThreads.size()));
        ReplicaLog log = new ReplicaLog(this, files, ioThread, new LogState(stored.getLog()));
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
