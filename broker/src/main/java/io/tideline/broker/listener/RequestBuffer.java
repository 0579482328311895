package io.tideline.broker.listener;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.tideline.broker.config.ListenerLimits;
import io.tideline.broker.network.FrameDecoder;
import io.tideline.protocol.wire.MalformedException;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that one connection has read and not yet decoded into requests, and whether its client sends fast enough.
 * Owned by its event loop.
 */
final class RequestBuffer {
    /**
     * Reading continues this far past a waiting request, because only a read shows that the client has disconnected.
     */
    private static final int READ_AHEAD_BYTES = 64 * 1024;

    interface BadFrameHandler {
        /** {@code request} is null where it must not be logged. */
        void refuse(@Nullable String request, String reason);
    }

    private final ListenerContext context;
    private final ConnectionMemory memory;
    private final ConnectionDeadlines deadlines;
    private final BadFrameHandler onBadFrame;
    private final FrameDecoder frames;
    private @Nullable PinnedBuffer frameBuffer;

    RequestBuffer(
            ByteBufAllocator allocator,
            ListenerContext context,
            ConnectionMemory memory,
            ConnectionDeadlines deadlines,
            BadFrameHandler onBadFrame) {
        this.context = context;
        this.memory = memory;
        this.deadlines = deadlines;
        this.onBadFrame = onBadFrame;
        this.frames = new FrameDecoder(allocator, ListenerLimits.MAX_FRAME_BYTES_BEFORE_LOGIN);
    }

    /** Takes ownership of the buffer. */
    void add(ByteBuf read) {
        long nowNanos = deadlines.now();
        memory.noteHeard(nowNanos);
        if (frames.isInFrame()) {
            memory.noteProgress(deadlines.nanosFor(read.readableBytes(), frames.claimedBytes()), nowNanos);
        }
        frames.add(read);
    }

    /** Null if the next request has not all arrived, or has been refused. */
    @Nullable
    InFlightRequest<?, ?> poll(InFlightRequest.Owner owner) {
        SaslLogin login = owner.login();
        ByteBuf frame = null;
        try {
            if (login.isComplete()) {
                frames.limitTo(context.limits().maxFrameBytes());
            }
            frame = frames.poll();
            if (frame == null) {
                context.dispatcher().screen(frames.frameStart(), frames.claimedBytes(), login);
                return null;
            }
            deadlines.forgetRequest();
            memory.stopWaiting();
            countHeldBytes();
            return context.dispatcher().read(frame, owner);
        } catch (MalformedException e) {
            // A bare token is no header, and may be a password.
            onBadFrame.refuse(
                    login.takesBareTokens() ? null : LogText.describe(frame == null ? frames.frameStart() : frame),
                    String.valueOf(e.getMessage()));
            return null;
        } finally {
            if (frame != null) {
                frame.release();
            }
        }
    }

    /** The buffer that the frame being read lies in. */
    PinnedBuffer frameBuffer() {
        if (frameBuffer == null || frameBuffer.number() != frames.bufferNumber()) {
            frameBuffer = new PinnedBuffer(memory, frames.bufferNumber(), frames.bufferBytes());
        }
        return frameBuffer;
    }

    boolean isInFrame() {
        return frames.isInFrame();
    }

    boolean hasReadAhead() {
        return frames.queuedBytes() >= READ_AHEAD_BYTES;
    }

    void countHeldBytes() {
        memory.holdInput(frames.heldBytes());
    }

    void discard() {
        frames.discard();
        countHeldBytes();
    }
}
