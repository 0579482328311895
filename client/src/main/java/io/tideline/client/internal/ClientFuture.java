package io.tideline.client.internal;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A future for users. Waiting for it on the very thread that has to complete it throws, where it would hang. */
public class ClientFuture<T> extends CompletableFuture<T> {
    private final ClientLoop loop;

    public ClientFuture(ClientLoop loop) {
        this.loop = loop;
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        return new ClientFuture<>(loop);
    }

    @Override
    public T join() {
        requireOtherThread();
        return super.join();
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        requireOtherThread();
        return super.get();
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        requireOtherThread();
        return super.get(timeout, unit);
    }

    private void requireOtherThread() {
        if (!isDone() && loop.isCurrent()) {
            throw new IllegalStateException(
                    "A callback runs on the client's own thread and cannot wait for it: chain with thenCompose, or use an Async method.");
        }
    }
}
