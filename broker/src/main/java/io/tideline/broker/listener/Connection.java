package io.tideline.broker.listener;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import io.tideline.broker.network.FrameReader;
import io.tideline.protocol.wire.MalformedException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's connection. Requests start in order and are answered in order; consecutive Produce requests overlap, a
 * LeaveGroup starts while a JoinGroup or SyncGroup waits, and any other runs alone.
 *
 * <p>All state belongs to the channel's event loop, and other threads only {@link #wake()} it. Every event notes what
 * happened and then calls {@link #advance()}, which does whatever has become possible.
 */
final class Connection extends ChannelInboundHandlerAdapter implements Call.Owner {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);

    /** Reading goes on this far behind a waiting request, because only a read shows that the client has gone. */
    private static final int READ_AHEAD_BYTES = 64 * 1024;

    private static final int MAX_REASON_CHARS = 400;

    private enum State {
        SERVING,
        /** Nothing more can be sent, but {@code acks=0} and LeaveGroup requests that arrived whole are still handled. */
        DRAINING,
        STOPPED
    }

    private final Channel channel;
    private final Router router;
    private final ListenerLimits limits;
    private final ListenerMeters meters;
    private final BooleanSupplier listenerClosed;
    private final FrameReader frames;
    private final Queue<Call<?, ?>> underWay = new ArrayDeque<>();
    private final AtomicBoolean wakePending = new AtomicBoolean();
    private final ChannelFutureListener onWritten = write -> afterWrite(write.cause());

    private final Caller caller;

    private State state = State.SERVING;
    private @Nullable Call<?, ?> waiting;
    private boolean inputEnded;
    private boolean unflushed;
    private boolean advancing;
    private boolean advanceAgain;

    private Connection(
            Channel channel,
            Router router,
            ListenerLimits limits,
            ListenerMeters meters,
            BooleanSupplier listenerClosed) {
        this.channel = channel;
        this.caller = new Caller(
                Caller.ANONYMOUS,
                channel.remoteAddress() instanceof InetSocketAddress remote
                        ? remote.getAddress().getHostAddress()
                        : "",
                "PLAINTEXT");
        this.router = router;
        this.limits = limits;
        this.meters = meters;
        this.listenerClosed = listenerClosed;
        this.frames = new FrameReader(channel.alloc(), limits.maxFrameBytes());
    }

    static void serve(
            Channel channel,
            Router router,
            ListenerLimits limits,
            ListenerMeters meters,
            BooleanSupplier listenerClosed) {
        meters.openConnections().incrementAndGet();
        channel.closeFuture().addListener(closed -> meters.openConnections().decrementAndGet());
        // A failed write must not close the channel: acks=0 requests may still be in the socket.
        channel.config().setAutoClose(false);
        channel.pipeline()
                .addLast(new IdleStateHandler(true, 0, 0, limits.maxIdle().toMillis(), TimeUnit.MILLISECONDS))
                .addLast(new Connection(channel, router, limits, meters, listenerClosed));
    }

    @Override
    public Channel channel() {
        return channel;
    }

    @Override
    public Caller caller() {
        return caller;
    }

    /** Answers that become ready before the task runs share it, and so share a flush. */
    @Override
    public void wake() {
        if (channel.eventLoop().inEventLoop() && advancing) {
            advanceAgain = true;
        } else if (wakePending.compareAndSet(false, true)) {
            try {
                channel.eventLoop().execute(() -> {
                    wakePending.set(false);
                    advance();
                });
            } catch (RejectedExecutionException e) {
                LOG.debug("Dropped an answer for {}: its event loop has stopped", channel.remoteAddress());
            }
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf read = (ByteBuf) message;
        meters.bytesIn().increment(read.readableBytes());
        frames.add(read);
        advance();
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        advance();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        inputEnded = true;
        stopAnswering();
        advance();
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof IdleStateEvent && underWay.isEmpty()) {
            LOG.debug("Closing the idle connection from {}", channel.remoteAddress());
            hangUp();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof IOException) {
            LOG.debug("Lost the connection from {}: {}", channel.remoteAddress(), cause.toString());
            hangUp();
        } else {
            abort(cause);
        }
        advance();
    }

    /** Writing, flushing and closing call back into this class, so a nested call only asks for another round. */
    private void advance() {
        advanceAgain = true;
        if (advancing) {
            return;
        }
        advancing = true;
        while (advanceAgain) {
            advanceAgain = false;
            try {
                advanceOnce();
            } catch (RuntimeException | Error e) {
                abort(e);
                advanceAgain = false;
                discardInput();
            }
        }
        advancing = false;
    }

    private void advanceOnce() {
        if (listenerClosed.getAsBoolean()) {
            stop();
        }
        do {
            sendAnswers();
        } while (startNext());
        flush();
        if (state == State.STOPPED || (inputEnded && waiting == null)) {
            discardInput();
        }
        if (channel.isActive()) {
            boolean hasReadAhead = waiting != null && frames.queuedBytes() >= READ_AHEAD_BYTES;
            channel.config().setAutoRead(!hasReadAhead && !responsesBackedUp());
        }
    }

    private void sendAnswers() {
        while (!underWay.isEmpty()) {
            if (state != State.SERVING) {
                underWay.forEach(Call::abandon);
            }
            Answer answer = underWay.element().takeAnswer();
            if (answer == null) {
                return;
            }
            Call<?, ?> call = underWay.remove();
            if (answer instanceof Answer.Send send) {
                meters.bytesOut().increment(send.frame().readableBytes());
                unflushed = true;
                channel.write(send.frame()).addListener(onWritten);
            } else if (answer instanceof Answer.Close close) {
                String reason = LogText.escape(close.reason(), MAX_REASON_CHARS);
                LOG.info("Closing the connection from {} ({}): {}", channel.remoteAddress(), call, reason);
                hangUp();
            } else if (answer instanceof Answer.Abort) {
                stop();
            }
        }
    }

    /** Starts or drops one request, and tells whether there was one whose turn had come. */
    private boolean startNext() {
        if (waiting == null && state != State.STOPPED) {
            waiting = readCall();
        }
        Call<?, ?> call = waiting;
        if (call == null || state == State.STOPPED) {
            return false;
        }
        if (state == State.DRAINING && !call.outlivesConnection()) {
            waiting = null;
            call.releaseFrame();
            return true;
        }
        if (responsesBackedUp() || !hasRoomFor(call)) {
            return false;
        }
        waiting = null;
        underWay.add(call);
        if (!call.start()) {
            stop();
        }
        return true;
    }

    private @Nullable Call<?, ?> readCall() {
        ByteBuf frame = null;
        try {
            frame = frames.poll();
            if (frame == null) {
                router.screen(frames.frameStart());
                return null;
            }
            return router.read(frame, this);
        } catch (MalformedException e) {
            String request = LogText.describe(frame == null ? frames.frameStart() : frame);
            LOG.warn("Closing the connection from {} ({}): {}", channel.remoteAddress(), request, e.getMessage());
            meters.refusedFrames().increment();
            stop();
            return null;
        } finally {
            if (frame != null) {
                frame.release();
            }
        }
    }

    private boolean hasRoomFor(Call<?, ?> call) {
        if (underWay.isEmpty() || (underWay.size() == 1 && call.callsOff(underWay.element()))) {
            return true;
        }
        if (!call.isProduce()
                || !underWay.element().isProduce()
                || underWay.size() >= limits.maxOverlappingProduces()) {
            return false;
        }
        long heldBytes = 0;
        for (Call<?, ?> earlier : underWay) {
            heldBytes += earlier.heldBytes();
        }
        return heldBytes < limits.maxHeldProduceBytes();
    }

    private boolean responsesBackedUp() {
        return state == State.SERVING && !channel.isWritable();
    }

    private void flush() {
        if (unflushed) {
            unflushed = false;
            channel.flush();
        }
    }

    private void afterWrite(@Nullable Throwable failure) {
        if (failure == null) {
            return;
        }
        if (failure instanceof IOException) {
            stopAnswering();
        } else {
            abort(failure);
        }
        advance();
    }

    private void stopAnswering() {
        if (state == State.SERVING) {
            state = State.DRAINING;
            advanceAgain = true;
        }
    }

    private void hangUp() {
        stopAnswering();
        flush();
        channel.close();
    }

    private void stop() {
        if (state != State.STOPPED) {
            state = State.STOPPED;
            advanceAgain = true;
            hangUp();
        }
    }

    private void abort(Throwable cause) {
        LOG.error("Closing the connection from {} after an unexpected failure", channel.remoteAddress(), cause);
        stop();
    }

    private void discardInput() {
        frames.discard();
        if (waiting != null) {
            waiting.releaseFrame();
            waiting = null;
        }
    }
}
