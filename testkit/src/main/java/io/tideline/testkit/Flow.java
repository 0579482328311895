package io.tideline.testkit;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One direction of a relayed connection. A cut holds bytes back and loses none, since TCP would send them again, and it
 * holds back a close too. Belongs to the network's loop.
 */
final class Flow extends ChannelInboundHandlerAdapter {
    private static final int MAX_HELD_BYTES = 4 << 20;

    /** Bytes that wait to be delivered. Null bytes stand for the end of the stream. */
    private record Held(long dueNanos, @Nullable ByteBuf bytes) {}

    private final NetworkLink link;
    private final LinkFaults faults;
    private final EventLoop loop;
    private final Queue<Held> held = new ArrayDeque<>();
    private @Nullable Channel source;
    private @Nullable Channel sink;
    private long heldBytes;
    private boolean timerSet;
    private boolean abandoned;

    Flow(NetworkLink link, LinkFaults faults, EventLoop loop) {
        this.link = link;
        this.faults = faults;
        this.loop = loop;
    }

    void deliverTo(Channel channel) {
        sink = channel;
        channel.pipeline().addFirst(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelWritabilityChanged(ChannelHandlerContext context) {
                loop.execute(Flow.this::advance);
            }
        });
        channel.closeFuture().addListener(closed -> loop.execute(this::abandon));
        advance();
    }

    /** Drops what is held, since the receiving end has closed. */
    void abandon() {
        abandoned = true;
        advance();
    }

    /** The source is gone, which the sink learns after all that came before. */
    void end() {
        hold(null);
    }

    /** After a change of faults, which may have ended the delay that the held bytes were given. */
    void reconsider() {
        long latestNanos = System.nanoTime() + faults.delayNanos(link);
        for (int left = held.size(); left > 0; left--) {
            Held next = held.remove();
            held.add(next.dueNanos() - latestNanos > 0 ? new Held(latestNanos, next.bytes()) : next);
        }
        timerSet = false;
        advance();
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        source = context.channel();
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        heldBytes += bytes.capacity();
        hold(bytes);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        end();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        // Connection resets are expected here. Anything else goes on to Netty's log.
        if (!(cause instanceof IOException)) {
            context.fireExceptionCaught(cause);
        }
        context.close();
    }

    private void hold(@Nullable ByteBuf bytes) {
        held.add(new Held(System.nanoTime() + faults.delayNanos(link), bytes));
        advance();
    }

    private void advance() {
        while (!held.isEmpty() && (abandoned || mayDeliver(held.element()))) {
            ByteBuf bytes = held.remove().bytes();
            heldBytes -= bytes == null ? 0 : bytes.capacity();
            if (!abandoned) {
                deliver(requireNonNull(sink), bytes);
            } else if (bytes != null) {
                bytes.release();
            }
        }
        if (source != null && source.isOpen()) {
            source.config().setAutoRead(heldBytes < MAX_HELD_BYTES);
        }
    }

    private boolean mayDeliver(Held next) {
        if (sink == null || !sink.isWritable() || !faults.carries(link)) {
            return false;
        }
        long waitNanos = next.dueNanos() - System.nanoTime();
        if (waitNanos > 0 && !timerSet) {
            timerSet = true;
            loop.schedule(this::onTimer, waitNanos, TimeUnit.NANOSECONDS);
        }
        return waitNanos <= 0;
    }

    private void onTimer() {
        timerSet = false;
        advance();
    }

    private static void deliver(Channel to, @Nullable ByteBuf bytes) {
        if (bytes == null) {
            to.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
        } else {
            to.writeAndFlush(bytes);
        }
    }
}
