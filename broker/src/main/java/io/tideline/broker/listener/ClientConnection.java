package io.tideline.broker.listener;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.handler.timeout.IdleStateEvent;
import io.tideline.broker.config.Listener;
import io.tideline.broker.listener.ListenerMeters.Cause;
import io.tideline.broker.network.Transport;
import io.tideline.protocol.ThreadOwner;
import io.tideline.protocol.wire.MalformedException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's connection. Requests start in order and are answered in order; {@link RequestPipeline} says which may
 * overlap.
 *
 * <p>All state belongs to the channel's event loop, and other threads only {@link #wake()} it. Every event notes what
 * happened and then calls {@link #advance()}, which does whatever has become possible.
 */
final class ClientConnection extends ChannelInboundHandlerAdapter implements InFlightRequest.Owner {
    private static final Logger LOG = LoggerFactory.getLogger(ClientConnection.class);

    private static final int MAX_REASON_CHARS = 400;

    /** A client with more than this in requests queued behind a long poll counts as stalled. */
    private static final int MAX_BYTES_TO_WAIT_WITH = 4 << 20;

    /** How often a throttled request checks whether its quota has been raised. */
    private static final long THROTTLE_REVIEW_NANOS = TimeUnit.SECONDS.toNanos(1);

    private enum State {
        SERVING,
        /** Nothing more can be sent, but {@code acks=0} and LeaveGroup requests that arrived whole are still handled. */
        DRAINING,
        STOPPED
    }

    private final Channel channel;
    private final ListenerContext listenerContext;
    private final SaslLogin login;
    private final ConnectionMemory memory;
    private final ClientThrottle throttle;
    private final ConnectionDeadlines deadlines;
    private final RequestBuffer requests;
    private final ResponseQueue responses;
    private final RequestPipeline inFlight;
    private final ThreadOwner loopOwner = new ThreadOwner("a client's connection");
    private final AtomicBoolean wakePending = new AtomicBoolean();

    private State state = State.SERVING;
    private @Nullable InFlightRequest<?, ?> waiting;
    private long requestsRead;
    private boolean inputEnded;
    private boolean advancing;
    private boolean advanceAgain;

    ClientConnection(Channel channel, Listener listener, ListenerContext listenerContext) {
        // Without the scope of a link-local address, which no ACL has.
        String address = channel.remoteAddress() instanceof InetSocketAddress remote
                ? remote.getAddress().getHostAddress().replaceFirst("%.*", "")
                : "";
        this.channel = channel;
        this.listenerContext = listenerContext;
        this.login = new SaslLogin(channel, listener, listenerContext, address, loopOwner);
        this.memory = new ConnectionMemory(listenerContext.connectionQuotas(), address, this::wake);
        this.throttle = new ClientThrottle(
                listenerContext.quotas(),
                listenerContext.users(),
                login::caller,
                channel.eventLoop().ticker());
        this.deadlines = new ConnectionDeadlines(
                channel.eventLoop(),
                listenerContext.limits(),
                !listener.mechanisms().isEmpty(),
                this::advance);
        this.requests = new RequestBuffer(
                channel.alloc(),
                listenerContext,
                memory,
                deadlines,
                (request, reason) -> refuse(Cause.BAD_FRAME, request, reason));
        this.inFlight = new RequestPipeline(listenerContext.connectionQuotas());
        this.responses = new ResponseQueue(channel, memory, loopOwner, this::onWriteFailed);
        memory.noteHeard(deadlines.now());
        channel.closeFuture().addListener(closed -> deadlines.cancel());
    }

    @Override
    public Channel channel() {
        return channel;
    }

    @Override
    public SaslLogin login() {
        return login;
    }

    @Override
    public ConnectionMemory memory() {
        return memory;
    }

    @Override
    public PinnedBuffer frameBuffer() {
        return requests.frameBuffer();
    }

    @Override
    public long nextSequence() {
        loopOwner.check();
        return requestsRead++;
    }

    @Override
    public ClientThrottle throttle() {
        return throttle;
    }

    @Override
    public ListenerMeters meters() {
        return listenerContext.meters();
    }

    /** Responses that become ready before the task runs share it, and so share a flush. */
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
        loopOwner.check();
        ByteBuf read = (ByteBuf) message;
        meters().bytesIn().increment(read.readableBytes());
        login.onRead();
        requests.add(read);
        advance();
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        advance();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        loopOwner.check();
        inputEnded = true;
        stopAnswering();
        advance();
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        loopOwner.check();
        if (event instanceof IdleStateEvent && inFlight.isEmpty() && !waitsForHeap() && !responses.isMoving()) {
            LOG.debug("Closing the idle connection from {}", channel.remoteAddress());
            hangUp();
        } else if (event instanceof SslHandshakeCompletionEvent handshake
                && handshake.cause() instanceof SSLException failure
                && !(failure.getCause() instanceof IOException hungUp && !(hungUp instanceof SSLException))) {
            // Netty's message for NotSslRecordException contains all the bytes that were received.
            refuse(
                    Cause.TLS,
                    null,
                    failure instanceof NotSslRecordException
                            ? "it does not speak TLS, so set its security.protocol"
                            : "TLS has failed: "
                                    + LogText.escape(String.valueOf(failure.getMessage()), MAX_REASON_CHARS));
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof IOException
                || (cause instanceof DecoderException && cause.getCause() instanceof SSLException)) {
            LOG.debug(
                    "Lost the connection from {}: {}",
                    channel.remoteAddress(),
                    cause.getClass().getSimpleName());
            hangUp();
        } else {
            abort(cause);
        }
        advance();
    }

    /** Writing, flushing and closing call back into this class, so a nested call only asks for another iteration. */
    void advance() {
        loopOwner.check();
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
        ConnectionMemory.Eviction eviction = memory.eviction();
        if (listenerContext.isClosed().getAsBoolean()) {
            stop();
        } else if (eviction != null) {
            refuse(eviction.cause(), null, eviction.reason());
            Transport.closeAbruptly(channel);
        }
        do {
            sendAnswers();
        } while (startNext());
        responses.flush();
        if (state == State.STOPPED || (inputEnded && waiting == null)) {
            discardInput();
        }
        requests.countHeldBytes();
        if (channel.isActive()) {
            applyBackpressure();
        }
    }

    /** Applies backpressure: decides whether to keep reading, and updates the deadlines that the client must meet. */
    private void applyBackpressure() {
        boolean waitsForUs = !inFlight.isEmpty() && inFlight.oldest().isProduce();
        boolean hasReadAhead = (waiting != null || !mayTakeFrame()) && requests.hasReadAhead();
        boolean reads = !hasReadAhead
                && !responsesBackedUp()
                && !(waitsForUs && listenerContext.connectionQuotas().isTight());
        channel.config().setAutoRead(reads);
        memory.noteAwaitsAnswer(!inFlight.isEmpty());
        if (reads && requests.isInFrame()) {
            deadlines.awaitRequest();
        } else {
            deadlines.forgetRequest();
        }
        if (login.isComplete()) {
            deadlines.onLoggedIn();
        }
        boolean waitsWithTooMuch =
                !waitsForUs && responses.isEmpty() && memory.bytes() - memory.fetchBytes() > MAX_BYTES_TO_WAIT_WITH;
        if ((reads && requests.isInFrame()) || waitsWithTooMuch) {
            memory.waitForClient(deadlines.now());
        } else {
            memory.stopWaiting();
        }
        deadlines.review().ifPresent(missed -> refuse(Cause.TIMEOUT, null, missed));
    }

    /** Until the client has logged in, how to read the next frame depends on the response to the last. */
    private boolean mayTakeFrame() {
        return login.failure() == null && (login.isComplete() || inFlight.isEmpty());
    }

    private void sendAnswers() {
        while (!inFlight.isEmpty()) {
            if (state != State.SERVING) {
                inFlight.abandonAll();
            } else {
                inFlight.oldest().giveWayIfAsked();
            }
            ResponseAction answer = inFlight.oldest().takeAnswer();
            if (answer == null) {
                return;
            }
            InFlightRequest<?, ?> request = inFlight.removeOldest();
            if (answer instanceof ResponseAction.Send send) {
                meters().bytesOut().increment(send.frame().readableBytes());
                responses.write(send.frame(), request);
            } else if (answer instanceof ResponseAction.Close close) {
                String reason = LogText.escape(close.reason(), MAX_REASON_CHARS);
                LOG.info("Closing the connection from {} ({}): {}", channel.remoteAddress(), request, reason);
                hangUp();
            } else if (answer instanceof ResponseAction.Abort) {
                stop();
            }
        }
    }

    /** Starts or drops the next request if it is ready, and returns whether it did. */
    private boolean startNext() {
        String failure = login.failure();
        if (failure != null) {
            if (inFlight.isEmpty()) {
                refuse(Cause.LOGIN, null, failure);
            }
            return false;
        }
        if (waiting == null && state != State.STOPPED && mayTakeFrame()) {
            waiting = requests.poll(this);
        }
        InFlightRequest<?, ?> request = waiting;
        if (request == null || state == State.STOPPED || memory.isEvicted()) {
            return false;
        }
        if (state == State.DRAINING && (!request.outlivesConnection() || isFarOverQuota(request))) {
            waiting = null;
            request.releaseRequest();
            return true;
        }
        if (responsesBackedUp() || !inFlight.hasRoomFor(request) || isThrottled(request) || !prepare(request)) {
            return false;
        }
        waiting = null;
        inFlight.add(request);
        if (!request.start()) {
            stop();
        }
        return true;
    }

    private boolean prepare(InFlightRequest<?, ?> request) {
        try {
            return request.prepare();
        } catch (MalformedException e) {
            refuse(Cause.BAD_FRAME, request.toString(), String.valueOf(e.getMessage()));
            return false;
        }
    }

    private boolean waitsForHeap() {
        return waiting != null && waiting.waitsForHeap();
    }

    /** Such a request is dropped, or an {@code acks=0} producer could escape its quota by disconnecting after each. */
    private boolean isFarOverQuota(InFlightRequest<?, ?> request) {
        return request.throttleNanos(deadlines.now())
                > TimeUnit.MILLISECONDS.toNanos(ClientThrottle.MAX_THROTTLE_TIME_MILLIS);
    }

    private boolean isThrottled(InFlightRequest<?, ?> request) {
        long nowNanos = deadlines.now();
        long waitNanos = state == State.SERVING ? request.throttleNanos(nowNanos) : 0;
        if (waitNanos > 0) {
            deadlines.wakeBy(nowNanos + Math.min(waitNanos, THROTTLE_REVIEW_NANOS));
        }
        return waitNanos > 0;
    }

    private boolean responsesBackedUp() {
        return state == State.SERVING && !channel.isWritable();
    }

    private void onWriteFailed(Throwable failure) {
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
        loopOwner.check();
        stopAnswering();
        responses.flush();
        channel.close();
    }

    private void stop() {
        if (state != State.STOPPED) {
            state = State.STOPPED;
            advanceAgain = true;
            hangUp();
        }
    }

    /** Closes the connection, and logs and counts why. */
    void refuse(Cause cause, @Nullable String request, String reason) {
        if (state != State.STOPPED) {
            listenerContext.noteClosing(channel, cause, request, reason);
            stop();
        }
    }

    private void abort(Throwable cause) {
        LOG.error("Closing the connection from {} after an unexpected failure", channel.remoteAddress(), cause);
        stop();
    }

    private void discardInput() {
        requests.discard();
        if (waiting != null) {
            waiting.releaseRequest();
            waiting = null;
        }
    }
}
