package io.tideline.broker.peer;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.timeout.ReadTimeoutException;
import io.netty.handler.timeout.ReadTimeoutHandler;
import io.netty.util.concurrent.ScheduledFuture;
import io.tideline.metadata.records.SchemaVersions;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.version.ClusterVersion;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection between two nodes, as frames of protobuf. Used on its channel's event loop. */
public final class PeerConnection implements MessageChannel {
    private static final Logger LOG = LoggerFactory.getLogger(PeerConnection.class);

    /** All that a peer can make this node buffer before its handshake is done. */
    private static final int MAX_HANDSHAKE_BYTES = 8 << 10;

    private static final long HANDSHAKE_MILLIS = 5000;
    private static final long MAX_UNSENT_BYTES = 4L * MAX_FRAME_BYTES;

    private final Channel channel;
    private final Consumer<Throwable> fatal;
    private final Decoder decoder = new Decoder();
    private final ScheduledFuture<?> handshakeDeadline;
    private int maxFrameBytes = MAX_HANDSHAKE_BYTES;

    /** Null while nobody expects a frame; bytes then wait in the decoder. */
    private @Nullable Reader<?> reader;

    PeerConnection(Channel channel, Consumer<Throwable> fatal) {
        this.channel = channel;
        this.fatal = fatal;
        this.handshakeDeadline =
                channel.eventLoop().schedule(() -> channel.close(), HANDSHAKE_MILLIS, TimeUnit.MILLISECONDS);
        channel.pipeline().addLast(decoder);
    }

    @Override
    public <M> void open(Parser<M> parser, Receiver<M> receiver, Duration silence) {
        handshakeDeadline.cancel(false);
        maxFrameBytes = MAX_FRAME_BYTES;
        channel.pipeline().addFirst(new ReadTimeoutHandler(silence.toMillis(), TimeUnit.MILLISECONDS));
        expect(parser, receiver);
    }

    @Override
    public void send(Message message, ClusterVersion version) {
        SchemaVersions.check(message, version);
        write(message);
    }

    @Override
    public void greet(MessageLite greeting) {
        write(greeting);
    }

    private void write(MessageLite message) {
        if (channel.isActive() && channel.bytesBeforeWritable() > MAX_UNSENT_BYTES) {
            reject("it does not read what it is sent");
        } else {
            channel.writeAndFlush(frameOf(message)).addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
        }
    }

    @Override
    public void closeWith(Welcome message) {
        reader = null;
        channel.writeAndFlush(frameOf(message)).addListener(ChannelFutureListener.CLOSE);
    }

    @Override
    public boolean isWritable() {
        return channel.isWritable();
    }

    @Override
    public void close() {
        channel.close();
    }

    @Override
    public void reject(String why) {
        if (channel.isOpen()) {
            LOG.warn("Closed the peer connection with {}: {}", channel.remoteAddress(), why);
            channel.close();
        }
    }

    <M> void expect(Parser<M> parser, Receiver<M> receiver) {
        reader = new Reader<>(parser, receiver);
    }

    /** Moves the connection to another event loop, on which {@code then} runs before anything more is read. */
    void moveTo(EventLoop loop, Runnable then) {
        reader = null;
        handshakeDeadline.cancel(false);
        channel.deregister()
                .addListener(left -> loop.register(channel).addListener(arrived -> {
                    if (arrived.isSuccess()) {
                        guarded(then);
                    }
                }));
    }

    /** Gives the channel to a new owner, and then whatever has been read beyond the handshake. */
    void handOver(Consumer<Channel> owner) {
        reader = null;
        handshakeDeadline.cancel(false);
        ByteBuf unread = decoder.takeUnread();
        channel.pipeline().remove(decoder);
        owner.accept(channel);
        if (unread.isReadable()) {
            PeerTransport.readAgain(channel, unread);
        }
    }

    private static ByteBuf frameOf(MessageLite message) {
        byte[] body = message.toByteArray();
        Invariant.check(body.length <= MAX_FRAME_BYTES, "a peer message is too large");
        return Unpooled.wrappedBuffer(Unpooled.copyInt(body.length), Unpooled.wrappedBuffer(body));
    }

    /** Netty would only log what a receiver throws, and it is never the other side's fault. */
    private void guarded(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error failure) {
            channel.close();
            fatal.accept(failure);
        }
    }

    private record Reader<M>(Parser<M> parser, Receiver<M> receiver) {
        Runnable delivery(byte[] body) throws InvalidProtocolBufferException {
            M message = parser.parseFrom(body);
            return () -> receiver.received(message);
        }
    }

    private final class Decoder extends ByteToMessageDecoder {
        @Override
        protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
            Reader<?> current = reader;
            if (!channel.isOpen()) {
                in.skipBytes(in.readableBytes());
                return;
            }
            if (current == null || in.readableBytes() < Integer.BYTES) {
                return;
            }
            long length = in.getUnsignedInt(in.readerIndex());
            if (length > maxFrameBytes) {
                reject("a frame of %s bytes is above the limit of %s; is it a client on the peer port?"
                        .formatted(length, maxFrameBytes));
            } else if (in.readableBytes() >= Integer.BYTES + length) {
                byte[] body = new byte[(int) length];
                in.skipBytes(Integer.BYTES).readBytes(body);
                try {
                    guarded(current.delivery(body));
                } catch (InvalidProtocolBufferException garbage) {
                    reject("a frame is not a message of the peer link; is it a client on the peer port?");
                }
            }
        }

        ByteBuf takeUnread() {
            byte[] unread = new byte[actualReadableBytes()];
            internalBuffer().readBytes(unread);
            return Unpooled.wrappedBuffer(unread);
        }

        @Override
        public void channelWritabilityChanged(ChannelHandlerContext context) {
            if (reader != null && channel.isWritable()) {
                guarded(reader.receiver()::writable);
            }
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) throws Exception {
            super.channelInactive(context);
            handshakeDeadline.cancel(false);
            if (reader != null) {
                guarded(reader.receiver()::closed);
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            channel.close();
            if (cause instanceof IOException || cause instanceof ReadTimeoutException) {
                LOG.debug("Lost the peer connection with {}", channel.remoteAddress(), cause);
            } else {
                fatal.accept(cause);
            }
        }
    }
}
