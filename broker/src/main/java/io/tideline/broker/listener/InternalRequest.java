package io.tideline.broker.listener;

import com.google.protobuf.ByteString;
import io.netty.util.concurrent.EventExecutor;
import io.tideline.metadata.access.Caller;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.Message;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** The {@link Exchange} for a request that the node makes itself, with no connection. */
final class InternalRequest<ResponseT extends Message> implements Exchange<ResponseT> {
    private final Api<?, ResponseT> api;
    private final short version;
    private final Caller caller;
    private final EventExecutor loop;
    private final CompletableFuture<ByteString> answer = new CompletableFuture<>();

    InternalRequest(Api<?, ResponseT> api, short version, Caller caller, EventExecutor loop) {
        this.api = api;
        this.version = version;
        this.caller = caller;
        this.loop = loop;
    }

    CompletableFuture<ByteString> start(Consumer<Exchange<ResponseT>> handler) {
        loop.execute(() -> {
            try {
                handler.accept(this);
            } catch (RuntimeException bug) {
                fail(bug);
            }
        });
        return answer;
    }

    @Override
    public short version() {
        return version;
    }

    @Override
    public String clientId() {
        return "tideline-console";
    }

    @Override
    public boolean isFromClient() {
        return false;
    }

    @Override
    public Caller caller() {
        return caller;
    }

    @Override
    public EventExecutor eventLoop() {
        return loop;
    }

    @Override
    public void respond(ResponseT response) {
        try {
            answer.complete(EmbeddedRequests.ofResponse(api, version, response));
        } catch (RuntimeException | OutOfMemoryError failure) {
            fail(failure);
        } finally {
            response.releaseRecords();
        }
    }

    @Override
    public int reserve(int gatheredBytes, int wantedBytes) {
        return wantedBytes;
    }

    @Override
    public void respondNothing() {
        closeConnection("the request asked for no answer");
    }

    @Override
    public void closeConnection(String reason) {
        fail(new IOException(reason));
    }

    @Override
    public void fail(Throwable cause) {
        answer.completeExceptionally(cause);
    }

    @Override
    public void doneWithRequest() {}

    @Override
    public void onInterrupt(Runnable stopWaiting) {}
}
