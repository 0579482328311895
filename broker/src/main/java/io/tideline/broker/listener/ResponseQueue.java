package io.tideline.broker.listener;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelOutboundBuffer;
import io.tideline.broker.network.Transport;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.ThreadOwner;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * One connection's unsent responses, and whether its client is still reading them. Owned by its event loop.
 *
 * <p>A stall is measured by counting periodic checks rather than by a clock, so that a pause of the node is not held
 * against the client.
 */
final class ResponseQueue {
    static final long CHECK_MILLIS = 250;

    private static final long MIN_TIMEOUT_MILLIS = 1_000;

    /**
     * The stall timeout grows by a millisecond for this many bytes, since a closed client must fetch them all again.
     */
    private static final long BYTES_PER_MILLI_OF_TIMEOUT = 10_000;

    private final Channel channel;
    private final ConnectionMemory memory;
    private final ThreadOwner loopOwner;
    private final Consumer<Throwable> onFailure;
    private long lastSequence = -1;
    private int unsent;
    private boolean unflushed;
    private boolean checkIsScheduled;
    private long bytesLeftAtLastCheck;
    private long quietMillis;

    ResponseQueue(Channel channel, ConnectionMemory memory, ThreadOwner loopOwner, Consumer<Throwable> onFailure) {
        this.channel = channel;
        this.memory = memory;
        this.loopOwner = loopOwner;
        this.onFailure = onFailure;
    }

    void write(ByteBuf frame, InFlightRequest<?, ?> request) {
        loopOwner.check();
        Invariant.check(request.sequence() > lastSequence, "a response was sent twice or out of order");
        lastSequence = request.sequence();
        int bytes = frame.readableBytes();
        unflushed = true;
        unsent++;
        channel.write(frame).addListener((ChannelFutureListener) write -> {
            loopOwner.check();
            unsent--;
            noteProgress();
            request.releaseResponse(bytes);
            if (!write.isSuccess()) {
                onFailure.accept(write.cause());
            }
        });
    }

    void flush() {
        if (unflushed) {
            unflushed = false;
            channel.flush();
            scheduleCheck();
        }
    }

    boolean isEmpty() {
        return unsent == 0;
    }

    /** Whether the client is in the middle of a response, and has not stalled. */
    boolean isMoving() {
        return unsent > 0 && !memory.hasStoppedReading();
    }

    private void scheduleCheck() {
        if (unsent > 0 && !checkIsScheduled && channel.isOpen()) {
            checkIsScheduled = true;
            bytesLeftAtLastCheck = bytesLeft();
            channel.eventLoop().schedule(this::checkProgress, CHECK_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private void checkProgress() {
        checkIsScheduled = false;
        if (unsent == 0 || bytesLeft() != bytesLeftAtLastCheck || Transport.hasSentWithin(channel, CHECK_MILLIS)) {
            noteProgress();
        } else {
            quietMillis += CHECK_MILLIS;
            if (quietMillis >= MIN_TIMEOUT_MILLIS + memory.bytes() / BYTES_PER_MILLI_OF_TIMEOUT) {
                memory.noteUnread(TimeUnit.MILLISECONDS.toNanos(quietMillis));
            }
        }
        scheduleCheck();
    }

    private void noteProgress() {
        if (quietMillis > 0) {
            quietMillis = 0;
            memory.noteUnread(0);
        }
    }

    /** Measured below the TLS handler, which reports no progress on a write until all of it is done. */
    private long bytesLeft() {
        ChannelOutboundBuffer pending = channel.unsafe().outboundBuffer();
        return pending == null ? 0 : pending.totalPendingWriteBytes() - pending.currentProgress();
    }
}
