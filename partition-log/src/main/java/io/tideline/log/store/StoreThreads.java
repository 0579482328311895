package io.tideline.log.store;

import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Where a store's work runs. Each executor runs its tasks one at a time and in order.
 *
 * @param loop owns the store and every log in it, and never waits for the disk
 * @param journal writes and syncs the journal, and does nothing else
 * @param ioThreads read and write segments. A replica stays on one I/O thread, so its files need no lock.
 * @param cleaners compact segments, each one log at a time
 * @param cleanerPause run by a cleaner between two batches, where it may be made to wait
 * @param stopNode told of the first write that fails, on the thread where it did
 */
public record StoreThreads(
        Executor loop,
        Executor journal,
        List<Executor> ioThreads,
        List<Executor> cleaners,
        Runnable cleanerPause,
        Consumer<Throwable> stopNode) {}
