package io.tideline.broker.network;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.RecvByteBufAllocator;
import io.tideline.protocol.wire.MalformedException;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a connection's bytes into frames, one at a time and only when asked.
 *
 * <p>A frame that lies within one read is a slice of it. One that spans reads is gathered into a buffer of its own. Its
 * length is only a claim, so that buffer is sized by bytes that have arrived: those of this frame, or of an earlier one.
 * A producer that keeps sending large frames thus has each copied once.
 */
public final class FrameDecoder {
    private static final int GROWTH_FACTOR = 4;
    private static final int MIN_GATHER_BYTES = 4 * 1024;
    private static final int MAX_TRUSTED_BYTES = 4 * 1024 * 1024;

    private static final int MIN_READ_BYTES = 512;
    private static final int FIRST_READ_BYTES = 4 * 1024;
    private static final int MAX_READ_BYTES = 1024 * 1024;

    private final ByteBufAllocator allocator;
    private int maxFrameBytes;
    private final Queue<ByteBuf> reads = new ArrayDeque<>();
    private long queuedBytes;
    private long trustedBytes = MIN_GATHER_BYTES;

    private int lengthBytesRead;
    private int frameBytes;
    private @Nullable ByteBuf gathered;

    private boolean firstReadIsSliced;
    private long bufferNumber;
    private int bufferBytes;

    public FrameDecoder(ByteBufAllocator allocator, int maxFrameBytes) {
        this.allocator = allocator;
        this.maxFrameBytes = maxFrameBytes;
    }

    /** For a channel that carries records. Netty's own limit of 64 KiB would take sixteen system calls for a usual frame. */
    public static RecvByteBufAllocator largeReads() {
        return new AdaptiveRecvByteBufAllocator(MIN_READ_BYTES, FIRST_READ_BYTES, MAX_READ_BYTES);
    }

    /** Applies from the next frame on. */
    public void limitTo(int bytes) {
        maxFrameBytes = bytes;
    }

    /** The memory held by bytes that are not a whole frame yet. */
    public long heldBytes() {
        return queuedBytes + (gathered == null ? 0 : gathered.capacity());
    }

    /** Whether {@link #poll()} last found the start of a frame and not its end. */
    public boolean isInFrame() {
        return lengthBytesRead > 0;
    }

    /** The length of that frame. */
    public int claimedBytes() {
        return frameBytes;
    }

    /** The size of the buffer that the last frame lies in, all of which stays in memory until that frame is released. */
    public int bufferBytes() {
        return bufferBytes;
    }

    /** Identifies that buffer: frames that share one have the same number. */
    public long bufferNumber() {
        return bufferNumber;
    }

    /** Takes ownership of the buffer. */
    public void add(ByteBuf read) {
        reads.add(read);
        queuedBytes += read.capacity();
    }

    /** The memory held by reads that have not been cut up yet. */
    public long queuedBytes() {
        return queuedBytes;
    }

    /** The next frame without its length, for the caller to release, or null if it has not all arrived. */
    public @Nullable ByteBuf poll() {
        while (!reads.isEmpty()) {
            ByteBuf read = reads.element();
            ByteBuf frame = readLength(read) ? readFrame(read) : null;
            if (!read.isReadable()) {
                queuedBytes -= read.capacity();
                reads.remove().release();
                firstReadIsSliced = false;
            }
            if (frame != null) {
                trustedBytes = Math.min(MAX_TRUSTED_BYTES, Math.max(trustedBytes, 2L * frameBytes));
                lengthBytesRead = 0;
                frameBytes = 0;
                return frame;
            }
        }
        return null;
    }

    /** What has arrived of the frame that {@link #poll()} last found incomplete or refused. Not retained. */
    public ByteBuf frameStart() {
        if (gathered != null) {
            return gathered;
        }
        return reads.isEmpty() ? Unpooled.EMPTY_BUFFER : reads.element();
    }

    public void discard() {
        reads.forEach(ByteBuf::release);
        reads.clear();
        queuedBytes = 0;
        if (gathered != null) {
            gathered.release();
            gathered = null;
        }
    }

    private boolean readLength(ByteBuf read) {
        for (; lengthBytesRead < Integer.BYTES; lengthBytesRead++) {
            if (!read.isReadable()) {
                return false;
            }
            frameBytes = (frameBytes << Byte.SIZE) | read.readUnsignedByte();
        }
        if (frameBytes <= 0 || frameBytes > maxFrameBytes) {
            throw new MalformedException("a frame length of " + frameBytes + " is not within 1 to " + maxFrameBytes);
        }
        return true;
    }

    private @Nullable ByteBuf readFrame(ByteBuf read) {
        if (gathered == null && read.isReadable(frameBytes)) {
            if (!firstReadIsSliced) {
                firstReadIsSliced = true;
                noteBuffer(read);
            }
            return read.readRetainedSlice(frameBytes);
        }
        if (!read.isReadable()) {
            return null;
        }
        int before = gathered == null ? 0 : gathered.writerIndex();
        int step = Math.min(read.readableBytes(), frameBytes - before);
        ByteBuf frame = roomFor(before + step).writeBytes(read, step);
        if (frame.writerIndex() < frameBytes) {
            return null;
        }
        gathered = null;
        noteBuffer(frame);
        return frame;
    }

    private void noteBuffer(ByteBuf buffer) {
        bufferNumber++;
        bufferBytes = buffer.capacity();
    }

    private ByteBuf roomFor(int arrivedBytes) {
        int capacity = (int) Math.min(frameBytes, Math.max(trustedBytes, (long) GROWTH_FACTOR * arrivedBytes));
        if (gathered == null) {
            gathered = allocator.ioBuffer(capacity, frameBytes);
        } else if (gathered.capacity() < arrivedBytes) {
            gathered.capacity(capacity);
        }
        return gathered;
    }
}
