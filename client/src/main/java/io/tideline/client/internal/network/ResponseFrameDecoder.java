package io.tideline.client.internal.network;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.tideline.protocol.wire.MalformedException;
import java.nio.channels.ClosedChannelException;

/** Gathers each response into an array of its own, so that fetched records can be kept without counting references. */
final class ResponseFrameDecoder extends SimpleChannelInboundHandler<ByteBuf> {
    /** Below what the first bytes of text or of TLS would mean as a length. */
    private static final int MAX_FRAME_BYTES = 256 << 20;

    /** The first two bytes with which TLS objects to what is not TLS. */
    private static final int TLS_ALERT = 0x1503;

    private final NodeConnection connection;
    private final ByteBuf length =
            Unpooled.wrappedBuffer(new byte[Integer.BYTES]).clear();
    private ByteBuf filling = length;

    ResponseFrameDecoder(NodeConnection connection) {
        this.connection = connection;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
        while (bytes.isReadable() && connection.isUsable()) {
            filling.writeBytes(bytes, Math.min(bytes.readableBytes(), filling.writableBytes()));
            if (filling.isWritable()) {
                return;
            }
            if (filling == length) {
                filling = newFrame(length.readInt());
            } else {
                ByteBuf frame = filling;
                filling = length.clear();
                connection.onFrame(frame);
            }
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        connection.onBroken(new ClosedChannelException());
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        connection.onBroken(cause);
    }

    private ByteBuf newFrame(int bytes) {
        if (bytes >>> Short.SIZE == TLS_ALERT && connection.setup().isBeforeFirstAnswer()) {
            throw ClientTls.required(connection.address());
        }
        if (bytes < Integer.BYTES || bytes > MAX_FRAME_BYTES) {
            throw new MalformedException("an answer claims a length of " + bytes);
        }
        return Unpooled.wrappedBuffer(new byte[bytes]).clear();
    }
}
