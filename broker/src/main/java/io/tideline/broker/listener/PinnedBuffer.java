package io.tideline.broker.listener;

import io.tideline.protocol.Invariant;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Accounts for a read buffer that requests are slices of. Any slice keeps the whole buffer in memory, so it is charged
 * in full, once, for as long as any is held. That avoids copying the requests out of it. Safe for any thread.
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
        int left = holders.decrementAndGet();
        Invariant.check(left >= 0, "a read buffer was released more often than it was pinned");
        if (left == 0) {
            memory.take(-bytes);
        }
    }
}
