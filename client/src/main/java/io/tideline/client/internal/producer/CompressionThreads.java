package io.tideline.client.internal.producer;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The threads that compress one producer's batches, so that its loop goes on with requests and answers. They start when
 * there is work, and end when there has been none for a while. Safe for any thread.
 */
final class CompressionThreads implements Executor {
    private static final long IDLE_SECONDS = 10;

    private final ThreadPoolExecutor threads;
    private final Runnable afterEach;

    CompressionThreads(int threadCount, Runnable afterEach) {
        this.afterEach = afterEach;
        // The producer's buffer bounds the queue: each task is a batch that is counted there until it has ended.
        threads = new ThreadPoolExecutor(
                threadCount,
                threadCount,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                new DefaultThreadFactory("tideline-compressor", true));
        threads.allowCoreThreadTimeOut(true);
    }

    @Override
    public void execute(Runnable task) {
        threads.execute(() -> {
            task.run();
            afterEach.run();
        });
    }

    /** For when every batch has ended. */
    void close() {
        threads.shutdownNow();
    }
}
