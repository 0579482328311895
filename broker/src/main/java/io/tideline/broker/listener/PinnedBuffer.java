package io.tideline.broker.listener;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * A buffer that requests lie in. The smallest of them keeps all of it in memory, so it counts in full, and once,
 * for as long as any is held. Counting spares the copy that would free it. For any thread.
 */
final class PinnedBuffer {
    private final ConnectionMemory memory;
    private final long number;
    private final int bytes;
    private final AtomicInteger holders = new AtomicInteger();

    PinnedBuffer(ConnectionMemory memory, long number, int bytes) {
        this.memory = memory;
        this.number = number;
        this.bytes = bytes;
    }

    long number() {
        return number;
    }

    void pin() {
        if (holders.getAndIncrement() == 0) {
            memory.take(bytes);
        }
    }

    void unpin() {
        if (holders.decrementAndGet() == 0) {
            memory.take(-bytes);
        }
    }
}
