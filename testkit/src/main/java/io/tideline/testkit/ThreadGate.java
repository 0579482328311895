package io.tideline.testkit;

import java.util.concurrent.CompletableFuture;

/** Blocks the threads that call {@link #pass} while it is shut. */
final class ThreadGate {
    private volatile CompletableFuture<Void> opened = CompletableFuture.completedFuture(null);

    synchronized void shut() {
        if (opened.isDone()) {
            opened = new CompletableFuture<>();
        }
    }

    synchronized void open() {
        opened.complete(null);
    }

    boolean isShut() {
        return !opened.isDone();
    }

    /** Ignores interrupts, like a thread that waits in the kernel. */
    void pass() {
        opened.join();
    }
}
