package io.tideline.broker.listener;

import io.netty.buffer.ByteBuf;
import io.tideline.broker.config.ListenerLimits;
import io.tideline.protocol.message.ProduceRequest;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.MalformedException;
import io.tideline.protocol.wire.Message;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A request's frame and its decoded message, with the memory that they hold. The connection's event loop decodes it, and
 * any thread may release it. The monitor guards the frame.
 */
final class RequestBody<RequestT extends Message> {
    /** A Produce with no more elements takes too little heap to be worth the lock that counting it needs. */
    private static final int MAX_UNCOUNTED_ELEMENTS = 16;

    /** A Produce with more elements is not kept decoded while it waits for heap, and is decoded again afterwards. */
    private static final int MAX_KEPT_ELEMENTS = 1024;

    private static final long UNKNOWN = -1;

    private final boolean isProduce;
    private final boolean isProduceWithoutAcks;
    private final int frameBytes;
    private final QuotaCharges charges;
    private final ConnectionMemory memory;
    private final PinnedBuffer frameBuffer;
    private final RequestMemory.@Nullable Claim heap;

    /** Dropped once the handler has it, since a request may wait for minutes. */
    private @Nullable RequestT message;

    private @Nullable ByteBuf frame;
    private @Nullable Supplier<Api.Counted<RequestT>> decoder;
    private long heapBytes = UNKNOWN;
    private boolean waitsForHeap;
    private int extraBytes;
    private volatile int heldBytes;

    /**
     * Retains the frame. A Produce is decoded at once, since its {@code acks} decide whether it outlives its connection.
     *
     * @param decoder reads the request from {@code frame}, and may be called more than once
     */
    RequestBody(
            boolean isProduce,
            Supplier<Api.Counted<RequestT>> decoder,
            ByteBuf frame,
            QuotaCharges charges,
            InFlightRequest.Owner owner) {
        this.isProduce = isProduce;
        this.decoder = decoder;
        this.charges = charges;
        this.memory = owner.memory();
        Api.Counted<RequestT> early = isProduce ? decode() : null;
        this.isProduceWithoutAcks =
                early != null && early.message() instanceof ProduceRequest produce && produce.acks() == 0;
        if (early != null) {
            this.message = early.elements() <= MAX_KEPT_ELEMENTS ? early.message() : null;
            this.heapBytes = (long) ListenerLimits.BYTES_PER_ELEMENT * early.elements();
        }
        this.heap = early != null && early.elements() <= MAX_UNCOUNTED_ELEMENTS
                ? null
                : memory.newHeapClaim(owner.login(), isProduce);
        this.frameBytes = frame.writerIndex();
        this.frame = frame.retain();
        this.heldBytes = frameBytes;
        this.frameBuffer = owner.frameBuffer();
        frameBuffer.pin();
    }

    boolean isProduceWithoutAcks() {
        return isProduceWithoutAcks;
    }

    int frameBytes() {
        return frameBytes;
    }

    /** The frame and whatever is counted with it, or 0 once the frame is released. */
    int heldBytes() {
        return heldBytes;
    }

    /** See {@link Exchange#countWithRequest}. */
    synchronized void countWithFrame(int bytes) {
        if (frame != null) {
            extraBytes += bytes;
            heldBytes = frameBytes + extraBytes;
            memory.take(bytes);
        }
    }

    /**
     * Claims heap for the message and decodes it. Returns false if there is no room, and the connection is woken when
     * there is. Call it only when the request is next to start, so that it does not hold heap while it is queued.
     *
     * @throws MalformedException if the request cannot be decoded, or could never fit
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
            message = copy.message();
        }
        waitsForHeap = !heap.acquire(heapBytes);
        if (waitsForHeap) {
            message = null;
            return false;
        }
        if (message == null) {
            message = decode().message();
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

    /** Whether another request is waiting for the heap that this one holds. */
    boolean blocksOthers() {
        return heap != null && heap.isInterrupted();
    }

    /** Hands over the message, once {@link #prepare} has succeeded. */
    RequestT takeMessage() {
        RequestT taken = Objects.requireNonNull(message);
        message = null;
        return taken;
    }

    void release() {
        releaseFrame();
        releaseHeap();
    }

    synchronized void releaseFrame() {
        if (frame != null) {
            frame.release();
            frame = null;
            decoder = null;
            heldBytes = 0;
            frameBuffer.unpin();
            memory.take(-extraBytes);
        }
    }

    void releaseHeap() {
        if (heap != null) {
            heap.release();
        }
    }

    private Api.Counted<RequestT> decode() {
        long startNanos = System.nanoTime();
        Api.Counted<RequestT> decoded = Objects.requireNonNull(decoder).get();
        charges.spendTime(System.nanoTime() - startNanos);
        return decoded;
    }
}
