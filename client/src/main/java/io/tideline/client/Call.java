package io.tideline.client;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.tideline.protocol.message.ProduceRequest;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.MalformedException;
import io.tideline.protocol.wire.Message;
import io.tideline.protocol.wire.ResponseHeader;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;

/** One request on its way, and the answer to it. Owned by the loop. */
final class Call<RequestT extends Message, ResponseT extends Message> {
    private final Api<RequestT, ResponseT> api;
    private final RequestT request;
    private final Patience patience;
    private final CompletableFuture<ResponseT> answer = new CompletableFuture<>();
    private long startNanos = System.nanoTime();
    private long nextCheckNanos;
    private int version;
    private int correlationId;

    Call(Api<RequestT, ResponseT> api, RequestT request, Patience patience) {
        this.api = api;
        this.request = request;
        this.patience = patience;
        this.nextCheckNanos = startNanos + patience.lateAfter().toNanos();
    }

    CompletableFuture<ResponseT> answer() {
        return answer;
    }

    Api<RequestT, ResponseT> api() {
        return api;
    }

    boolean expectsAnswer() {
        return !(request instanceof ProduceRequest produce && produce.acks() == WireTypes.codeOf(Acks.NONE));
    }

    ByteBuf encode(ByteBufAllocator allocator, int version, int correlationId, String clientId) {
        this.version = version;
        this.correlationId = correlationId;
        return api.writeRequest(allocator, version, correlationId, clientId, request);
    }

    /** Reads the answer, or throws {@link MalformedException}. Running the result delivers it. */
    Runnable decode(ByteBuf frame, IntConsumer onThrottleMillis) {
        if (ResponseHeader.read(frame).correlationId() != correlationId) {
            throw new MalformedException("the answer is to another request");
        }
        ResponseT response = api.readResponse(frame, version);
        return () -> {
            onThrottleMillis.accept(response.throttleTimeMs());
            answer.complete(response);
        };
    }

    /** Time for which the node has asked to be left alone does not count as its silence. */
    void waitFrom(long nanos) {
        if (nanos - startNanos > 0) {
            startNanos = nanos;
            nextCheckNanos = nanos + patience.lateAfter().toNanos();
        }
    }

    boolean isLate(long nowNanos) {
        return nowNanos - startNanos >= patience.lateAfter().toNanos();
    }

    /** Gives the connection up at the limit. Checks grow rarer, as some waits rightly last for minutes. */
    void watch(Connection connection, long nowNanos) {
        long waitedNanos = nowNanos - startNanos;
        if (waitedNanos >= patience.limit().toNanos()) {
            connection.close("it was silent for " + Durations.describe(patience.limit()));
        } else if (nowNanos - nextCheckNanos >= 0 && !answer.isDone()) {
            nextCheckNanos = nowNanos + waitedNanos / 16;
            patience.whileLate().accept(connection);
        }
    }
}
