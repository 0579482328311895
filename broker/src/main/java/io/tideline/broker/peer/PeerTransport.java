package io.tideline.broker.peer;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslClosedEngineException;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.tideline.broker.tls.TlsEndpoint;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.text.RateLimitedLog;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * What lies under the frames of a peer connection: mutual TLS, or nothing. An end that does not fit is logged, and is
 * otherwise a connection that closes. So it is never taken for a refusal, which would mean that the process is dead.
 * Safe for any thread.
 */
final class PeerTransport {
    private static final int MAX_REASON_CHARS = 300;
    private static final byte TLS_ALERT = 0x15;
    private static final byte TLS_HANDSHAKE = 0x16;

    // Each is enough for a dialer of the other kind to tell what it has reached.
    private static final byte[] PROTOCOL_VERSION_ALERT = ByteBufUtil.decodeHexDump("15030300020246");
    private static final byte[] EMPTY_FRAME = new byte[Integer.BYTES];

    private final @Nullable TlsEndpoint tls;
    /** Once a minute for each other end, however often it dials. */
    private final RateLimitedLog failures =
            new RateLimitedLog(32, Duration.ofMinutes(1), LoggerFactory.getLogger(PeerTransport.class)::warn);

    PeerTransport(@Nullable TlsEndpoint tls) {
        this.tls = tls;
    }

    void accepted(Channel channel) {
        String host = channel.remoteAddress() instanceof InetSocketAddress from ? from.getHostString() : "nowhere";
        SslHandler handler = tls == null ? null : tls.newServerHandler(channel.alloc(), ClientAuth.REQUIRE);
        install(channel, handler, /* accepted= */ true, "from " + host);
    }

    void dialled(Channel channel, Endpoint endpoint) {
        SslHandler handler =
                tls == null ? null : tls.newDialerHandler(channel.alloc(), endpoint.host(), endpoint.port());
        install(channel, handler, /* accepted= */ false, "to " + endpoint);
    }

    /** Gives bytes that have already been decrypted to the handlers above. */
    static void readAgain(Channel channel, ByteBuf bytes) {
        ChannelHandlerContext top = channel.pipeline().context(AboveTls.class);
        if (top == null) {
            channel.pipeline().fireChannelRead(bytes).fireChannelReadComplete();
        } else {
            top.fireChannelRead(bytes).fireChannelReadComplete();
        }
    }

    /** The reason may quote a stranger's certificate. */
    private static String printable(String reason) {
        return reason.substring(0, Math.min(reason.length(), MAX_REASON_CHARS)).replaceAll("\\p{Cc}", " ");
    }

    private void install(Channel channel, @Nullable SslHandler handler, boolean accepted, String other) {
        Consumer<String> logFailure =
                why -> failures.addOnce(other, () -> "No peer connection " + other + ": " + printable(why));
        channel.pipeline().addLast(new FirstByte(handler != null, accepted, logFailure));
        if (handler != null) {
            channel.pipeline().addLast(handler, new AboveTls(logFailure));
        }
    }

    /** Finds out at once that only one end has TLS. A plain greeting starts with a length, whose first byte is zero. */
    private static final class FirstByte extends ChannelInboundHandlerAdapter {
        private final boolean hasTls;
        private final boolean accepted;
        private final Consumer<String> logFailure;

        FirstByte(boolean hasTls, boolean accepted, Consumer<String> logFailure) {
            this.hasTls = hasTls;
            this.accepted = accepted;
            this.logFailure = logFailure;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            ByteBuf read = (ByteBuf) message;
            byte first = read.getByte(read.readerIndex());
            if (hasTls == (first == TLS_HANDSHAKE || first == TLS_ALERT)) {
                context.pipeline().remove(this);
                context.fireChannelRead(read);
                return;
            }
            read.release();
            logFailure.accept((hasTls
                            ? "this node uses TLS and the other end does not"
                            : "the other end uses TLS and this node does not")
                    + "; all nodes need the same 'peer.security.protocol'");
            if (accepted) {
                context.writeAndFlush(Unpooled.wrappedBuffer(hasTls ? PROTOCOL_VERSION_ALERT : EMPTY_FRAME));
            }
            context.close();
        }
    }

    /** Makes a channel with TLS close and fail as a plain one does. */
    private static final class AboveTls extends ChannelDuplexHandler {
        private final Consumer<String> logFailure;

        AboveTls(Consumer<String> logFailure) {
            this.logFailure = logFailure;
        }

        /** TLS would wait to send close_notify, which length-prefixed frames do not need. */
        @Override
        public void close(ChannelHandlerContext context, ChannelPromise promise) {
            ChannelHandlerContext below = context.pipeline().context(SslHandler.class);
            (below == null ? context : below).close(promise);
        }

        @Override
        public void userEventTriggered(ChannelHandlerContext context, Object event) {
            if (event instanceof SslHandshakeCompletionEvent handshake && handshake.cause() != null) {
                report(handshake.cause());
            }
            context.fireUserEventTriggered(event);
        }

        /** In TLS 1.3 a dialer hears that it is refused only after its handshake, and so here. */
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
            if (failure instanceof DecoderException) {
                // Whatever the engine throws comes of the other end's bytes, and must not stop this node.
                SSLException cause = new SSLException(failure.getCause() == null ? failure : failure.getCause());
                report(cause);
                context.fireExceptionCaught(cause);
            } else {
                report(failure);
                context.fireExceptionCaught(failure);
            }
        }

        private void report(Throwable failure) {
            if (failure instanceof SSLException && !(failure instanceof SslClosedEngineException)) {
                String why = TlsEndpoint.why(failure);
                logFailure.accept(
                        why.toLowerCase(Locale.ROOT).contains("alert")
                                ? "the other end refuses this node's TLS, and its log says why (" + why + ")"
                                : "TLS has failed: " + why);
            }
        }
    }
}
