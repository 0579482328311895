package io.tideline.broker.api.produce;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/**
 * The threads that inflate and compress producers' batches, so that no event loop does. A connection has one task here
 * at most. Compressing can take a hundred times as long as inflating, so the two do not share a queue.
 */
public final class CodecThreads implements AutoCloseable {
    private final ExecutorService inflating = pool("tideline-inflate");
    private final ExecutorService compressing = pool("tideline-compress");
    private final int maxResultBytes;
    private final Semaphore roomKib;

    /**
     * {@code maxResultBytes} bounds the recompressed batches that wait for the disk, which may be far larger than those
     * sent.
     */
    public CodecThreads(int maxResultBytes) {
        this.maxResultBytes = maxResultBytes;
        this.roomKib = new Semaphore(kibOf(maxResultBytes), true);
    }

    /** Memory for a task's results, which it must give back once. */
    final class Room {
        final int bytes;

        private Room(int bytes) {
            this.bytes = bytes;
        }

        void giveBack() {
            roomKib.release(kibOf(bytes));
        }
    }

    void inflate(Runnable task) {
        inflating.execute(task);
    }

    /** Queues the task. It runs once it can have the memory that it wants, which is capped at the limit. */
    void compress(long wantedBytes, Consumer<Room> task) {
        Room room = new Room((int) Math.min(wantedBytes, maxResultBytes));
        compressing.execute(() -> {
            roomKib.acquireUninterruptibly(kibOf(room.bytes));
            task.accept(room);
        });
    }

    /** Lets the queued tasks finish, since each has buffers to release. */
    @Override
    public void close() {
        inflating.shutdown();
        compressing.shutdown();
        roomKib.release(Integer.MAX_VALUE / 2);
    }

    private static int kibOf(int bytes) {
        return bytes / 1024 + 1;
    }

    private static ExecutorService pool(String name) {
        int threads = Math.max(2, Runtime.getRuntime().availableProcessors() / 2);
        return Executors.newFixedThreadPool(threads, new DefaultThreadFactory(name, true));
    }
}
