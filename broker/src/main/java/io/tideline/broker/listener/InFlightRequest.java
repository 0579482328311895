package io.tideline.broker.listener;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.util.concurrent.EventExecutor;
import io.tideline.metadata.access.Caller;
import io.tideline.metadata.access.QuotaKind;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.FetchResponse;
import io.tideline.protocol.message.SaslAuthenticateResponse;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.Message;
import io.tideline.protocol.wire.RequestHeader;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One request from its arrival to its answer. It is the handler's {@link Exchange}, and the only state that a handler's
 * threads share with the connection's event loop. {@link RequestBody} holds the request, and {@link ResponseSlot} the
 * answer.
 */
final class InFlightRequest<RequestT extends Message, ResponseT extends Message> implements Exchange<ResponseT> {
    private static final Logger LOG = LoggerFactory.getLogger(InFlightRequest.class);

    /** Stands for the version of a SASL token that came with no header, and is answered with none. */
    static final short BARE_TOKEN = -1;

    /** The connection, as far as other threads may use it. */
    interface Owner {
        Channel channel();

        SaslLogin login();

        ConnectionMemory memory();

        /** The buffer that the frame being read lies in. For the event loop. */
        PinnedBuffer frameBuffer();

        /** Numbers a request that has just been read. For the event loop. */
        long nextSequence();

        ClientThrottle throttle();

        ListenerMeters meters();

        /** Has the event loop check its requests again. */
        void wake();
    }

    private final ApiRoute<RequestT, ResponseT> route;
    private final RequestHeader header;
    private final Owner owner;
    private final long sequence;
    private final QuotaCharges charges;
    private final RequestBody<RequestT> body;
    private final ResponseSlot slot;
    private final long arrivedNanos = System.nanoTime();
    private volatile boolean holdsLaterRequests;

    /** {@code decoder} reads the request from {@code frame}, and may be called more than once. */
    InFlightRequest(
            ApiRoute<RequestT, ResponseT> route,
            RequestHeader header,
            Supplier<Api.Counted<RequestT>> decoder,
            ByteBuf frame,
            Owner owner) {
        short key = route.api().key();
        this.route = route;
        this.header = header;
        this.owner = owner;
        this.sequence = owner.nextSequence();
        this.charges = new QuotaCharges(owner.throttle(), header, owner.login().isComplete());
        this.body = new RequestBody<>(key == Apis.PRODUCE.key(), decoder, frame, charges, owner);
        this.slot = new ResponseSlot(
                owner.memory(),
                key == Apis.FETCH.key()
                        ? owner.memory().newFetchShare(owner.login().caller())
                        : null);
    }

    static SaslLogin loginOf(Exchange<?> exchange) {
        return ((InFlightRequest<?, ?>) exchange).owner.login();
    }

    @Override
    public short version() {
        return header.apiVersion();
    }

    @Override
    public @Nullable String clientId() {
        return header.clientId();
    }

    @Override
    public Caller caller() {
        return owner.login().caller();
    }

    @Override
    public EventExecutor eventLoop() {
        return owner.channel().eventLoop();
    }

    @Override
    public void respond(ResponseT response) {
        try {
            response.forEachError(route.errors());
            settle(
                    version() == BARE_TOKEN
                            ? bareToken((SaslAuthenticateResponse) response)
                            : new ResponseAction.Send(route.api()
                                    .writeResponse(
                                            owner.channel().alloc(),
                                            version(),
                                            header.correlationId(),
                                            throttled(response))));
        } catch (RuntimeException | OutOfMemoryError e) {
            fail(e);
        } finally {
            response.releaseRecords();
        }
    }

    @Override
    public int reserve(int gatheredBytes, int wantedBytes) {
        int wanted = Math.max(0, Math.min(wantedBytes, owner.throttle().largestFetch(clientId()) - gatheredBytes));
        return slot.fetchShare().reserve(gatheredBytes, wanted);
    }

    @Override
    public boolean reserveBatch(int batchBytes, Runnable whenReserved) {
        return slot.fetchShare().reserveBatch(batchBytes, whenReserved);
    }

    @Override
    public Runnable holdLaterRequests() {
        holdsLaterRequests = true;
        return () -> {
            holdsLaterRequests = false;
            owner.wake();
        };
    }

    @Override
    public void countWithRequest(int bytes) {
        body.countWithFrame(bytes);
    }

    @Override
    public void spendTime(long nanos) {
        charges.spendTime(nanos);
    }

    @Override
    public boolean admitMutations(int partitions) {
        return charges.admitMutations(partitions);
    }

    @Override
    public void refundMutations(int partitions) {
        charges.refundMutations(partitions);
    }

    @Override
    public void respondNothing() {
        settle(ResponseAction.NOTHING);
    }

    @Override
    public void closeConnection(String reason) {
        settle(new ResponseAction.Close(reason));
    }

    @Override
    public void fail(Throwable cause) {
        LOG.error("Failed to serve {} ({})", owner.channel().remoteAddress(), this, cause);
        settle(new ResponseAction.Abort());
    }

    @Override
    public void doneWithRequest() {
        if (isProduce()) {
            // The heap claim stays: what a Produce keeps for each partition until the commit is in no other budget.
            body.releaseFrame();
        } else {
            body.release();
        }
        owner.wake();
    }

    @Override
    public void onInterrupt(Runnable stopWaiting) {
        slot.addInterruption(stopWaiting);
        owner.wake();
    }

    @Override
    public String toString() {
        return LogText.describe(header);
    }

    /** Its place among its connection's requests. */
    long sequence() {
        return sequence;
    }

    boolean isProduce() {
        return isFor(Apis.PRODUCE);
    }

    /** Whether the client may have disconnected on purpose, counting on this request to take effect. */
    boolean outlivesConnection() {
        return isFor(Apis.LEAVE_GROUP) || body.isProduceWithoutAcks();
    }

    /**
     * Whether this request ends an earlier one's wait, and so must not queue behind it. A consumer that closes during a
     * rebalance sends LeaveGroup behind its JoinGroup. If it stayed in the rebalance it would be given partitions, and
     * the other members would have to wait for its session to expire.
     */
    boolean cancels(InFlightRequest<?, ?> earlier) {
        return isFor(Apis.LEAVE_GROUP) && (earlier.isFor(Apis.JOIN_GROUP) || earlier.isFor(Apis.SYNC_GROUP));
    }

    int heldBytes() {
        return body.heldBytes();
    }

    /** How long it must still wait for its quotas. */
    long throttleNanos(long nowNanos) {
        return charges.waitNanos(nowNanos);
    }

    boolean holdsLaterRequests() {
        return holdsLaterRequests;
    }

    /** See {@link RequestBody#prepare}. */
    boolean prepare() {
        return body.prepare();
    }

    boolean waitsForHeap() {
        return body.waitsForHeap();
    }

    /** Hands the request to its handler, and returns false if the handler threw. */
    boolean start() {
        Invariant.check(owner.login().permits(route.api().key()), "a request started before its client had logged in");
        RequestT request = body.takeMessage();
        if (isProduce()) {
            charges.spend(QuotaKind.PRODUCE, body.frameBytes());
        }
        try {
            long startNanos = System.nanoTime();
            route.handler().handle(request, this);
            charges.spendTime(System.nanoTime() - startNanos);
            return true;
        } catch (RuntimeException | Error e) {
            fail(e);
            return false;
        }
    }

    /** Takes the answer if there is one, which completes the request. */
    @Nullable
    ResponseAction takeAnswer() {
        ResponseAction answer = slot.take();
        if (answer != null) {
            route.latency().record(System.nanoTime() - arrivedNanos, TimeUnit.NANOSECONDS);
        }
        return answer;
    }

    /** Notes that the connection has closed. Calling it again runs interruptions that were added since. */
    void abandon() {
        if (slot.abandon()) {
            body.releaseHeap();
            interrupt();
        }
    }

    /** Ends its handler's wait if another request needs the heap that this one holds. */
    void giveWayIfAsked() {
        if (body.blocksOthers()) {
            interrupt();
        }
    }

    /** For a request that is dropped before it has started. */
    void releaseRequest() {
        body.release();
    }

    /** See {@link ResponseSlot#release}. */
    void releaseResponse(int bytes) {
        slot.release(bytes);
    }

    private boolean isFor(Api<?, ?> api) {
        return route.api().key() == api.key();
    }

    private void interrupt() {
        for (Runnable stopWaiting : slot.takeInterruptions()) {
            try {
                stopWaiting.run();
            } catch (RuntimeException e) {
                LOG.error("Failed to interrupt a request ({})", this, e);
            }
        }
    }

    @SuppressWarnings("unchecked") // It is a copy, of the same type.
    private ResponseT throttled(ResponseT response) {
        if (response instanceof FetchResponse fetched) {
            charges.spend(QuotaKind.FETCH, recordBytesIn(fetched));
        }
        charges.spendTime(0);
        if (charges.throttleTimeMillis() == 0) {
            return response;
        }
        owner.meters().throttled().increment();
        return (ResponseT) response.throttledFor(charges.throttleTimeMillis());
    }

    private static long recordBytesIn(FetchResponse response) {
        long bytes = 0;
        for (FetchResponse.FetchableTopicResponse topic : response.responses()) {
            for (FetchResponse.PartitionData partition : topic.partitions()) {
                bytes += partition.records() == null ? 0 : partition.records().readableBytes();
            }
        }
        return bytes;
    }

    private ResponseAction bareToken(SaslAuthenticateResponse response) {
        ByteBuffer token = response.authBytes();
        return response.errorCode() == ErrorCode.NONE.code()
                ? new ResponseAction.Send(owner.channel()
                        .alloc()
                        .buffer()
                        .writeInt(token.remaining())
                        .writeBytes(token))
                : ResponseAction.NOTHING;
    }

    private void settle(ResponseAction answer) {
        body.release();
        slot.put(answer);
        owner.wake();
    }
}
