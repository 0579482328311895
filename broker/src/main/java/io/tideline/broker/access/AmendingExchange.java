package io.tideline.broker.access;

import io.netty.util.concurrent.EventExecutor;
import io.tideline.broker.listener.Exchange;
import io.tideline.metadata.access.Caller;
import io.tideline.protocol.wire.Message;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Changes a handler's response on its way out. That runs on the connection's loop, to keep the work off the shard's.
 */
record AmendingExchange<ResponseT extends Message>(Exchange<ResponseT> inner, UnaryOperator<ResponseT> amend)
        implements Exchange<ResponseT> {
    @Override
    public void respond(ResponseT response) {
        CompletableFuture.completedFuture(response)
                .thenApplyAsync(amend, eventLoop())
                .whenComplete((amended, failure) -> {
                    if (failure == null) {
                        inner.respond(amended);
                    } else {
                        inner.fail(failure);
                    }
                });
    }

    @Override
    public short version() {
        return inner.version();
    }

    @Override
    public @Nullable String clientId() {
        return inner.clientId();
    }

    @Override
    public Caller caller() {
        return inner.caller();
    }

    @Override
    public EventExecutor eventLoop() {
        return inner.eventLoop();
    }

    @Override
    public int reserve(int gatheredBytes, int wantedBytes) {
        return inner.reserve(gatheredBytes, wantedBytes);
    }

    @Override
    public boolean admitMutations(int partitions) {
        return inner.admitMutations(partitions);
    }

    @Override
    public void refundMutations(int partitions) {
        inner.refundMutations(partitions);
    }

    @Override
    public void respondNothing() {
        inner.respondNothing();
    }

    @Override
    public void closeConnection(String reason) {
        inner.closeConnection(reason);
    }

    @Override
    public void fail(Throwable cause) {
        inner.fail(cause);
    }

    @Override
    public void doneWithRequest() {
        inner.doneWithRequest();
    }

    @Override
    public void onInterrupt(Runnable stopWaiting) {
        inner.onInterrupt(stopWaiting);
    }
}
