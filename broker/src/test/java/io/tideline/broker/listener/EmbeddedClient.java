package io.tideline.broker.listener;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.util.concurrent.MockTicker;
import io.netty.util.concurrent.Ticker;
import io.tideline.broker.config.Listener;
import io.tideline.broker.config.ListenerLimits;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The far end of a connection that has no socket, no thread and no real clock. */
final class EmbeddedClient implements AutoCloseable {
    static final String USUAL_ADDRESS = "192.0.2.1";

    final EmbeddedChannel channel;
    final ListenerContext listenerContext;
    int flushes;

    /** Whether responses stay in the node until the test calls {@link #read}. */
    boolean isSlow;

    private final ListenerFixture fixture;
    private final MockTicker clock;

    EmbeddedClient(ListenerFixture fixture, ListenerLimits limits) {
        this(fixture, limits, ListenerFixture.OPEN);
    }

    EmbeddedClient(ListenerFixture fixture, ListenerLimits limits, Listener listener) {
        this(fixture, limits, listener, Ticker.newMockTicker(), null, USUAL_ADDRESS);
    }

    /** Another of the same node, whose own timers run with the first. */
    EmbeddedClient(EmbeddedClient first) {
        this(first, USUAL_ADDRESS);
    }

    EmbeddedClient(EmbeddedClient first, String address) {
        this(
                first.fixture,
                first.listenerContext.limits(),
                ListenerFixture.OPEN,
                first.clock,
                first.listenerContext,
                address);
    }

    private EmbeddedClient(
            ListenerFixture fixture,
            ListenerLimits limits,
            Listener listener,
            MockTicker clock,
            ListenerContext shared,
            String address) {
        this.fixture = fixture;
        this.clock = clock;
        channel = new EmbeddedChannel(EmbeddedChannel.builder().ticker(clock)) {
            @Override
            protected SocketAddress remoteAddress0() {
                return new InetSocketAddress(address, 1);
            }
        };
        listenerContext = shared != null
                ? shared
                : ListenerContext.of(
                        fixture.apis,
                        limits,
                        fixture.users,
                        fixture.registry,
                        channel.eventLoop(),
                        Runnable::run,
                        () -> false);
        channel.config().setAllocator(fixture.allocator);
        channel.pipeline().addLast(new ChannelOutboundHandlerAdapter() {
            @Override
            public void flush(ChannelHandlerContext context) {
                flushes++;
                if (isSlow) {
                    channel.unsafe().outboundBuffer().addFlush();
                } else {
                    context.flush();
                }
            }
        });
        ConnectionSetup.serve(channel, listener, null, listenerContext);
    }

    /** Delivers all the bytes as one read. */
    void send(byte[]... pieces) {
        ByteBuf bytes = Unpooled.wrappedBuffer(pieces);
        channel.writeInbound(fixture.allocator.buffer(bytes.readableBytes()).writeBytes(bytes));
    }

    /** The responses since the last call, without their lengths. */
    List<ByteBuf> responses() {
        settle();
        List<ByteBuf> responses = new ArrayList<>();
        for (ByteBuf frame = channel.readOutbound(); frame != null; frame = channel.readOutbound()) {
            responses.add(Unpooled.wrappedBuffer(ByteBufUtil.getBytes(frame.skipBytes(4))));
            frame.release();
        }
        return responses;
    }

    /** Takes up to that many bytes of what a slow client has been sent. */
    void read(long bytes) {
        settle();
        ChannelOutboundBuffer unsent = channel.unsafe().outboundBuffer();
        for (long left = bytes; left > 0 && unsent.current() instanceof ByteBuf frame; ) {
            long step = Math.min(left, frame.readableBytes());
            unsent.removeBytes(step);
            left -= step;
        }
        settle();
    }

    List<Integer> answeredIds() {
        return responses().stream().map(ByteBuf::readInt).toList();
    }

    boolean isBeingRead() {
        settle();
        return channel.config().isAutoRead();
    }

    boolean isConnected() {
        settle();
        return channel.isOpen();
    }

    void setWritable(boolean writable) {
        channel.unsafe().outboundBuffer().setUserDefinedWritability(1, writable);
        settle();
    }

    void letPass(Duration time) {
        clock.advance(time.toNanos(), TimeUnit.NANOSECONDS);
        settle();
    }

    void settle() {
        channel.runPendingTasks();
    }

    @Override
    public void close() {
        channel.finishAndReleaseAll();
    }
}
