package io.tideline.broker.replication;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.timeout.IdleState;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import io.tideline.broker.network.FrameDecoder;
import io.tideline.broker.network.GuardedLoop;
import io.tideline.protocol.wire.MalformedException;
import java.io.IOException;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The reading end of a replication connection. A malformed frame closes the connection; a bug stops the node. */
final class ReplicationReceiver extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicationReceiver.class);

    // A connection that a firewall has dropped, or that the peer closed during a network partition, shows only as
    // silence.
    private static final int PING_SECONDS = 1;
    private static final int SILENCE_SECONDS = 3;

    private final GuardedLoop loop;
    private final int peerNode;
    private final FrameDecoder frames;
    private final Consumer<ByteBuf> onFrame;
    private final Runnable onClosed;

    ReplicationReceiver(
            GuardedLoop loop, int peerNode, FrameDecoder frames, Consumer<ByteBuf> onFrame, Runnable onClosed) {
        this.loop = loop;
        this.peerNode = peerNode;
        this.frames = frames;
        this.onFrame = onFrame;
        this.onClosed = onClosed;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        context.pipeline().addFirst(new IdleStateHandler(SILENCE_SECONDS, PING_SECONDS, 0));
        context.channel().closeFuture().addListener(closed -> loop.execute(onClosed));
    }

    /** Not through the guarded loop, which runs nothing once a node has been killed inside a test's JVM. */
    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        frames.discard();
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object read) {
        frames.add((ByteBuf) read);
        loop.runHere(() -> {
            try {
                deliverFrames(context);
            } catch (MalformedException nonsense) {
                LOG.warn("Closing the replication connection with node {}: {}", peerNode, nonsense.getMessage());
                context.close();
            }
        });
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof IdleStateEvent idle) {
            if (idle.state() == IdleState.READER_IDLE) {
                LOG.debug("Closing the silent replication connection with node {}", peerNode);
                context.close();
            } else {
                context.writeAndFlush(ReplicationCodec.ping(context.alloc()), context.voidPromise());
            }
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof IOException) {
            LOG.debug("Lost the replication connection with node {}", peerNode, cause);
            context.close();
        } else {
            loop.fail(cause);
        }
    }

    private void deliverFrames(ChannelHandlerContext context) {
        while (context.channel().isActive()) {
            ByteBuf frame = frames.poll();
            if (frame == null) {
                return;
            }
            try {
                if (!ReplicationCodec.isPing(frame)) {
                    onFrame.accept(frame);
                }
            } finally {
                frame.release();
            }
        }
    }
}
