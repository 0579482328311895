package io.tideline.broker.listener;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.util.concurrent.EventExecutor;
import io.tideline.broker.config.ListenerLimits;
import io.tideline.metadata.access.Caller;
import io.tideline.metadata.access.QuotaKind;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.FetchResponse;
import io.tideline.protocol.message.ProduceRequest;
import io.tideline.protocol.message.SaslAuthenticateResponse;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.MalformedException;
import io.tideline.protocol.wire.Message;
import io.tideline.protocol.wire.RequestHeader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One request from its arrival to its answer: the only state that a handler's threads share with the connection's event
 * loop. The monitor guards the answer and the interruptions, and is never held while calling a handler.
 */
final class InFlightRequest<RequestT extends Message, ResponseT extends Message> implements Exchange<ResponseT> {
    private static final Logger LOG = LoggerFactory.getLogger(InFlightRequest.class);

    /** Stands for the version of a SASL token that came with no header, and is answered with none. */
    static final short BARE_TOKEN = -1;

    /** A Produce of no more takes too little heap to be worth the lock that counting it needs. */
    private static final int MAX_UNCOUNTED_ELEMENTS = 16;

    /** A Produce of more is read again when it has been given its heap, and is not kept until then. */
    private static final int MAX_KEPT_ELEMENTS = 1024;

    private static final long UNKNOWN = -1;

    /** The connection, as far as other threads may use it. */
    interface Owner {
        Channel channel();

        SaslLogin login();

        ConnectionMemory memory();

        /** The buffer that the frame being read lies in. For the event loop. */
        PinnedBuffer frameBuffer();

        ClientThrottle throttle();

        ListenerMeters meters();

        /** Has the event loop check its requests again. */
        void wake();
    }

    private final ApiRoute<RequestT, ResponseT> route;
    private final RequestHeader header;
    private final boolean isProduce;
    private final boolean isLeave;
    private final QuotaCharges charges;
    private final int frameBytes;
    private final boolean waitsForGroup;
    private final boolean outlivesConnection;
    private final Owner owner;
    private final FetchMemory.@Nullable Share share;
    private final RequestMemory.@Nullable Claim heap;
    private final PinnedBuffer frameBuffer;
    private final long arrivedNanos = System.nanoTime();
    private final List<Runnable> interruptions = new ArrayList<>();

    /** Let go of once the handler has it, since a call may wait for minutes. */
    private @Nullable RequestT request;

    private @Nullable ByteBuf frame;
    private @Nullable Supplier<Api.Counted<RequestT>> decoder;
    private long heapBytes = UNKNOWN;
    private volatile int heldBytes;
    private @Nullable ResponseAction answer;
    private boolean abandoned;
    private boolean settled;
    private boolean waitsForHeap;
    private int extraBytes;
    private volatile boolean holdsLaterRequests;

    /** {@code decoder} reads the request from {@code frame}, and may be asked more than once. */
    InFlightRequest(
            ApiRoute<RequestT, ResponseT> route,
            RequestHeader header,
            Supplier<Api.Counted<RequestT>> decoder,
            ByteBuf frame,
            Owner owner) {
        short key = route.api().key();
        boolean isFetch = key == Apis.FETCH.key();
        this.route = route;
        this.header = header;
        this.isProduce = key == Apis.PRODUCE.key();
        this.decoder = decoder;
        this.charges = new QuotaCharges(owner.throttle(), header, owner.login().isComplete());
        Api.Counted<RequestT> early = isProduce ? decode() : null;
        this.isLeave = key == Apis.LEAVE_GROUP.key();
        this.waitsForGroup = key == Apis.JOIN_GROUP.key() || key == Apis.SYNC_GROUP.key();
        this.outlivesConnection =
                isLeave || (early != null && early.message() instanceof ProduceRequest produce && produce.acks() == 0);
        this.owner = owner;
        this.share = isFetch ? owner.memory().newFetchShare(owner.login().caller()) : null;
        if (early != null) {
            this.request = early.elements() <= MAX_KEPT_ELEMENTS ? early.message() : null;
            this.heapBytes = (long) ListenerLimits.BYTES_PER_ELEMENT * early.elements();
        }
        this.heap = early != null && early.elements() <= MAX_UNCOUNTED_ELEMENTS
                ? null
                : owner.memory().newHeapClaim(owner.login(), isProduce);
        this.frameBytes = frame.writerIndex();
        this.frame = frame.retain();
        this.heldBytes = frameBytes;
        this.frameBuffer = owner.frameBuffer();
        frameBuffer.pin();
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
        return Objects.requireNonNull(share).reserve(gatheredBytes, wanted);
    }

    @Override
    public boolean reserveBatch(int batchBytes, Runnable whenReserved) {
        return Objects.requireNonNull(share).reserveBatch(batchBytes, whenReserved);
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
    public synchronized void countWithRequest(int bytes) {
        if (frame != null) {
            extraBytes += bytes;
            heldBytes = frameBytes + extraBytes;
            owner.memory().take(bytes);
        }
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
        if (isProduce) {
            // The heap claim stays, because what a Produce keeps for each partition until the commit counts in no other
            // budget.
            releaseFrame();
        } else {
            releaseRequest();
        }
        owner.wake();
    }

    @Override
    public void onInterrupt(Runnable stopWaiting) {
        synchronized (this) {
            interruptions.add(stopWaiting);
        }
        owner.wake();
    }

    @Override
    public String toString() {
        return LogText.describe(header);
    }

    boolean isProduce() {
        return isProduce;
    }

    /** Whether the client may have disconnected on purpose, counting on this request to take effect. */
    boolean outlivesConnection() {
        return outlivesConnection;
    }

    /**
     * Whether this request ends an earlier one's wait, and so must not queue behind it. A consumer that closes during a
     * rebalance sends LeaveGroup behind its JoinGroup. If it stayed in the rebalance it would be given partitions, and
     * the other members would have to wait for its session to expire.
     */
    boolean cancels(InFlightRequest<?, ?> earlier) {
        return isLeave && earlier.waitsForGroup;
    }

    int heldBytes() {
        return heldBytes;
    }

    /** How long it has yet to wait for its quotas. */
    long throttleNanos(long nowNanos) {
        return charges.waitNanos(nowNanos);
    }

    boolean holdsLaterRequests() {
        return holdsLaterRequests;
    }

    /**
     * Tells whether the request is ready to start, having copied it to the heap unless it is a Produce. If there is no room
     * the connection is woken when there is. Only for a call whose turn has come, so that nothing else delays what it holds.
     *
     * @throws MalformedException if it cannot be read, or could never fit
     */
    boolean prepare() {
        if (heap == null) {
            return true;
        }
        if (heapBytes == UNKNOWN) {
            Api.Counted<RequestT> copy = decode();
            heapBytes = (long) ListenerLimits.COPY_FACTOR * frameBytes
                    + (long) ListenerLimits.BYTES_PER_ELEMENT * copy.elements();
            if (heapBytes > heap.largestBytes()) {
                throw new MalformedException(
                        "its %d bytes name %d things, which is more than the node's heap has room for"
                                .formatted(frameBytes, copy.elements()));
            }
            request = copy.message();
        }
        waitsForHeap = !heap.acquire(heapBytes);
        if (waitsForHeap) {
            request = null;
            return false;
        }
        if (request == null) {
            request = decode().message();
        }
        if (!isProduce) {
            // So that a long poll pins no read buffer.
            releaseFrame();
        }
        return true;
    }

    boolean waitsForHeap() {
        return waitsForHeap;
    }

    /** Hands the request to its handler, and returns false if the handler threw. */
    boolean start() {
        RequestT started = Objects.requireNonNull(request);
        request = null;
        if (isProduce) {
            charges.spend(QuotaKind.PRODUCE, frameBytes);
        }
        try {
            long startNanos = System.nanoTime();
            route.handler().handle(started, this);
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
        ResponseAction taken;
        synchronized (this) {
            if (answer == null) {
                return null;
            }
            taken = answer;
            answer = ResponseAction.NOTHING;
        }
        route.latency().record(System.nanoTime() - arrivedNanos, TimeUnit.NANOSECONDS);
        return taken;
    }

    /** Notes that the connection has closed. Calling it again runs interruptions that were added since. */
    void abandon() {
        synchronized (this) {
            abandoned = true;
            if (answer != null) {
                discard(answer);
                answer = ResponseAction.NOTHING;
                return;
            }
            if (interruptions.isEmpty()) {
                return;
            }
            answer = ResponseAction.NOTHING;
            if (heap != null) {
                heap.release();
            }
        }
        interrupt();
    }

    /** Ends its handler's wait if another request needs the heap that this one holds. */
    void giveWayIfAsked() {
        if (heap != null && heap.isInterrupted()) {
            interrupt();
        }
    }

    void releaseRequest() {
        releaseFrame();
        if (heap != null) {
            heap.release();
        }
    }

    private synchronized void releaseFrame() {
        if (frame != null) {
            frame.release();
            frame = null;
            decoder = null;
            heldBytes = 0;
            frameBuffer.unpin();
            owner.memory().take(-extraBytes);
        }
    }

    private void interrupt() {
        List<Runnable> due;
        synchronized (this) {
            due = settled ? List.of() : List.copyOf(interruptions);
            interruptions.clear();
        }
        for (Runnable stopWaiting : due) {
            try {
                stopWaiting.run();
            } catch (RuntimeException e) {
                LOG.error("Failed to interrupt a request ({})", this, e);
            }
        }
    }

    /** Releases the response's memory, once it has been sent or dropped. */
    void releaseResponse(int bytes) {
        if (share == null) {
            owner.memory().take(-bytes);
        } else {
            share.holdResponse(0);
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

    private Api.Counted<RequestT> decode() {
        long startNanos = System.nanoTime();
        Api.Counted<RequestT> decoded = Objects.requireNonNull(decoder).get();
        charges.spendTime(System.nanoTime() - startNanos);
        return decoded;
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

    private void settle(ResponseAction given) {
        synchronized (this) {
            releaseRequest();
            boolean isWanted = answer == null && !abandoned;
            if (!settled) {
                settled = true;
                holdResponse(
                        isWanted && given instanceof ResponseAction.Send send
                                ? send.frame().readableBytes()
                                : 0);
            }
            if (isWanted) {
                answer = given;
            } else {
                if (given instanceof ResponseAction.Send send) {
                    // Here and not on the event loop, which may be gone.
                    send.frame().release();
                }
                answer = answer == null ? ResponseAction.NOTHING : answer;
            }
        }
        owner.wake();
    }

    private void holdResponse(int bytes) {
        if (share == null) {
            owner.memory().take(bytes);
        } else {
            share.holdResponse(bytes);
        }
    }

    private void discard(ResponseAction unwanted) {
        if (unwanted instanceof ResponseAction.Send send) {
            releaseResponse(send.frame().readableBytes());
            send.frame().release();
        }
    }
}
