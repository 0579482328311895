package io.tideline.broker.listener;

import io.netty.util.concurrent.EventExecutor;
import io.tideline.metadata.access.Caller;
import io.tideline.protocol.wire.Message;
import org.jspecify.annotations.Nullable;

/**
 * One request's context, and the way to answer it. Every method may be called from any thread.
 *
 * <p>An answer is one of {@link #respond}, {@link #respondNothing}, {@link #closeConnection} and {@link #fail}. The first
 * counts and later ones are dropped. Answers take effect in the order of their requests.
 */
public interface Exchange<ResponseT extends Message> {
    short version();

    /** The client's own text: escape it before logging it. */
    @Nullable
    String clientId();

    Caller caller();

    /** False for a request that the node makes itself, which does not count as client traffic. */
    default boolean isFromClient() {
        return true;
    }

    /** The client's address, in the form in which Kafka's tools show it. */
    default String clientHost() {
        return "/" + caller().address();
    }

    /** The connection's event loop, for a handler's timers and for gathering the parts of an answer. */
    EventExecutor eventLoop();

    /** Takes over one reference to each record buffer in the response, and releases it whether or not it is sent. */
    void respond(ResponseT response);

    /**
     * Reserves memory for a Fetch that has gathered {@code gatheredBytes} so far, and returns how many more bytes it
     * may read now. That is fewer than it wants while memory is tight, or for a client with a quota.
     */
    int reserve(int gatheredBytes, int wantedBytes);

    /**
     * For a Fetch whose first batch is larger than {@link #reserve} allowed: reserves that batch's size instead, and
     * returns whether it could at once. If not, the handler must release the batch, and {@code whenReserved} runs once
     * there is room, on any thread and under a lock. An answer ends the wait. Only a client's own request ever waits.
     */
    default boolean reserveBatch(int batchBytes, Runnable whenReserved) {
        return true;
    }

    /**
     * For a Produce that is prepared on another thread before it is appended. To keep the order of appends, the
     * connection starts no later request until the returned task has been run. The first call must come from within the
     * handler.
     */
    default Runnable holdLaterRequests() {
        return () -> {};
    }

    /** Counts memory as part of the request, until {@link #doneWithRequest} or the answer. */
    default void countWithRequest(int bytes) {}

    /** Charges time that another thread has spent on the request to the client's quota. */
    default void spendTime(long nanos) {}

    /**
     * Charges the creation or deletion of partitions to the client's mutation quota. If that is used up, and the
     * request's version has an error for it, this charges nothing and returns false.
     */
    default boolean admitMutations(int partitions) {
        return true;
    }

    /** Takes back the charge for partitions that the controller has refused. */
    default void refundMutations(int partitions) {}

    /** For a Produce with {@code acks=0} that succeeded. */
    void respondNothing();

    /** For a failed Produce whose client would not refresh its metadata otherwise, as with {@code acks=0}. */
    void closeConnection(String reason);

    /** Reports a bug or fault that leaves no answer to give: it is logged, and the connection closed. */
    void fail(Throwable cause);

    /**
     * Releases the request's record buffers before the answer, which lets the connection read on. Until this call or
     * the answer they stay valid, even if the connection closes. A request other than Produce also stops counting
     * against the heap for requests, so whatever the handler keeps of it must count in another budget.
     */
    void doneWithRequest();

    /**
     * Has {@code stopWaiting} run on the event loop if, before the answer, the connection closes or another request needs
     * the heap that this one holds. The handler is then to answer with what it has. On a closed connection that answer is
     * not waited for, though a Produce must still give up its buffers.
     */
    void onInterrupt(Runnable stopWaiting);
}
