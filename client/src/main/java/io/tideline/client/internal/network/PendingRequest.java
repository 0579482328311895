package io.tideline.client.internal.network;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.tideline.client.Acks;
import io.tideline.client.internal.Durations;
import io.tideline.client.internal.WireTypes;
import io.tideline.protocol.message.ProduceRequest;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.MalformedException;
import io.tideline.protocol.wire.Message;
import io.tideline.protocol.wire.ResponseHeader;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;

/** One queued or in-flight request, and the future of its response. Owned by the loop. */
final class PendingRequest<RequestT extends Message, ResponseT extends Message> {
    private final Api<RequestT, ResponseT> api;
    private final RequestT request;
    private final RequestTimeouts timeouts;
    private final CompletableFuture<ResponseT> answer = new CompletableFuture<>();
    private long startNanos = System.nanoTime();
    private long nextCheckNanos;
    private int version;
    private int correlationId;

    PendingRequest(Api<RequestT, ResponseT> api, RequestT request, RequestTimeouts timeouts) {
        this.api = api;
        this.request = request;
        this.timeouts = timeouts;
        this.nextCheckNanos = startNanos + timeouts.lateAfter().toNanos();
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

    /** Restarts the timeout at {@code nanos}, since time for which the node throttles the client does not count. */
    void waitFrom(long nanos) {
        if (nanos - startNanos > 0) {
            startNanos = nanos;
            nextCheckNanos = nanos + timeouts.lateAfter().toNanos();
        }
    }

    boolean isLate(long nowNanos) {
        return nowNanos - startNanos >= timeouts.lateAfter().toNanos();
    }

    /** Closes the connection at the limit. Checks of a late request grow rarer, as a JoinGroup may take minutes. */
    void checkTimeout(NodeConnection connection, long nowNanos) {
        long waitedNanos = nowNanos - startNanos;
        if (waitedNanos >= timeouts.limit().toNanos()) {
            connection.close("it was silent for " + Durations.describe(timeouts.limit()));
        } else if (nowNanos - nextCheckNanos >= 0 && !answer.isDone()) {
            nextCheckNanos = nowNanos + waitedNanos / 16;
            timeouts.whileLate().accept(connection);
        }
    }
}
