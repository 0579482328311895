package io.tideline.broker.listener;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandler;

/**
 * Counts the bytes that arrive during a TLS handshake, all of which are buffered while the handshake waits for a
 * thread.
 */
final class HandshakeBytes extends ChannelInboundHandlerAdapter {
    private final ConnectionMemory memory;
    private final SslHandler tls;
    private long bytes;

    HandshakeBytes(ConnectionMemory memory, SslHandler tls) {
        this.memory = memory;
        this.tls = tls;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        tls.handshakeFuture().addListener(over -> memory.take(-bytes));
        context.fireChannelActive();
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (!tls.handshakeFuture().isDone()) {
            bytes += ((ByteBuf) message).readableBytes();
            memory.take(((ByteBuf) message).readableBytes());
        }
        context.fireChannelRead(message);
    }
}
