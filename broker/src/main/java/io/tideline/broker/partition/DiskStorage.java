package io.tideline.broker.partition;

import io.micrometer.core.instrument.MeterRegistry;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.tideline.broker.folder.DataFolder;
import io.tideline.broker.machine.Machine;
import io.tideline.broker.network.GuardedLoop;
import io.tideline.broker.network.Transport;
import io.tideline.broker.startup.StartupException;
import io.tideline.log.disk.LocalDisk;
import io.tideline.log.store.LastRun;
import io.tideline.log.store.LogStore;
import io.tideline.log.store.StoppedStore;
import io.tideline.log.store.StoreConfig;
import io.tideline.log.store.StoreThreads;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** The node's {@link LogStore} on the real disk, with its I/O threads. */
public final class DiskStorage implements AutoCloseable {
    private static final long CLOSE_WAIT_SECONDS = 5;

    private final List<ExecutorService> threads;
    private final LogStore store;

    private DiskStorage(List<ExecutorService> threads, LogStore store) {
        this.threads = threads;
        this.store = store;
    }

    /** Recovers the logs in a data folder. Blocks. */
    public static DiskStorage open(
            DataFolder dataFolder,
            StoreConfig config,
            int cleanerCount,
            Machine machine,
            InstantSource clock,
            GuardedLoop loop,
            MeterRegistry meters) {
        Path folder = dataFolder.path();
        int cores = Runtime.getRuntime().availableProcessors();
        int ioThreadCount = Math.max(2, Math.min(8, cores / 2));
        CleanerPacer pacer = new CleanerPacer(cores, System::nanoTime, LockSupport::parkNanos);
        List<ExecutorService> threads = new ArrayList<>();
        StoreThreads storeThreads = new StoreThreads(
                loop,
                pacer.watching(start("tideline-journal", 1, threads).get(0)),
                start("tideline-segments", ioThreadCount, threads),
                start("tideline-cleaner", cleanerCount, threads),
                pacer::pause,
                loop::fail);
        try {
            return new DiskStorage(
                    threads,
                    new LogStore(
                            machine.disk(LocalDisk.holding(folder)),
                            folder,
                            new FolderHistory(dataFolder),
                            config,
                            storeThreads,
                            Transport.ALLOCATOR,
                            new SecureRandom(),
                            clock,
                            meters));
        } catch (IOException failure) {
            throw new StartupException(
                    "Cannot open the logs in " + folder + ": " + failure.getMessage() + ".", failure);
        }
    }

    public LogStore store() {
        return store;
    }

    /** Call it once the event loop has halted. It writes nothing more, and does not wait long for a hung disk. */
    @Override
    public void close() throws IOException, InterruptedException {
        store.halt();
        threads.forEach(ExecutorService::shutdown);
        for (ExecutorService thread : threads) {
            if (!thread.awaitTermination(CLOSE_WAIT_SECONDS, TimeUnit.SECONDS)) {
                throw new IOException("a disk thread is still at work");
            }
        }
        store.close();
    }

    /**
     * The queues need no bound of their own: the tail cache bounds the writes in them, and the connections bound the
     * reads.
     */
    private static List<Executor> start(String name, int count, List<ExecutorService> all) {
        List<ExecutorService> started = Stream.generate(
                        () -> Executors.newSingleThreadExecutor(new DefaultThreadFactory(name, true)))
                .limit(count)
                .toList();
        all.addAll(started);
        return List.copyOf(started);
    }

    /** Opens a stopped node's logs, for an offline tool. */
    public static StoppedStore inspect(DataFolder stopped) throws IOException {
        return new StoppedStore(LocalDisk.plain(), stopped.path(), new FolderHistory(stopped).ending());
    }

    private record FolderHistory(DataFolder folder) implements LastRun {
        @Override
        public Ending ending() {
            return ReplicaAssignments.endingOf(folder.history().condition());
        }

        @Override
        public void onLoss() throws IOException {
            folder.markLost();
        }
    }
}
