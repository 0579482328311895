package io.tideline.broker.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.ssl.SslHandler;
import io.tideline.broker.network.Transport;
import io.tideline.certificates.CertificateAndKey;
import io.tideline.certificates.PemFile;
import io.tideline.certificates.TlsFiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;

/** A server on loopback that tells each client who it is, and the JDK's client to ask it. */
final class Echo implements AutoCloseable {
    private final EventLoopGroup loop = Transport.newLoops("test-tls", 1);
    private final int port;

    /** What each end knew of the other. */
    record Visit(String client, String server) {}

    Echo(Supplier<SslHandler> handlers) {
        Channel listener = Transport.listener(loop)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline().addLast(handlers.get(), new Answer());
                    }
                })
                .bind(InetAddress.getLoopbackAddress(), 0)
                .syncUninterruptibly()
                .channel();
        port = ((InetSocketAddress) listener.localAddress()).getPort();
    }

    /** It resumes its sessions where a server lets it. {@code own} is null for one with no certificate. */
    static SSLContext client(TlsFiles own, Path trusted) throws GeneralSecurityException, IOException {
        KeyManager[] keys = {};
        if (own != null) {
            CertificateAndKey identity =
                    CertificateAndKey.of(PemFile.read(own.certificate()), PemFile.read(own.key()), null, Instant.now());
            keys = new KeyManager[] {new CurrentKeys(() -> identity)};
        }
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(
                keys,
                new TrustManager[] {SslContexts.trusting(PemFile.read(trusted).certificates())},
                null);
        return context;
    }

    Visit visit(SSLContext client, String protocol) throws IOException {
        try (SSLSocket socket =
                (SSLSocket) client.getSocketFactory().createSocket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout(20_000);
            socket.setTcpNoDelay(true);
            socket.setEnabledProtocols(new String[] {protocol});
            socket.getOutputStream().write('?');
            String answer = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
            if (answer == null) {
                throw new IOException("The server has hung up.");
            }
            return new Visit(answer, socket.getSession().getPeerPrincipal().getName());
        }
    }

    /** Whether a client gets through its side of the handshake. */
    boolean isAcceptedBy(SslHandler client) {
        Channel channel = Transport.dialer(loop)
                .handler(client)
                .connect(InetAddress.getLoopbackAddress(), port)
                .syncUninterruptibly()
                .channel();
        boolean accepted = client.handshakeFuture().awaitUninterruptibly().isSuccess();
        channel.close();
        return accepted;
    }

    @Override
    public void close() {
        loop.shutdownGracefully(0, 0, TimeUnit.SECONDS).syncUninterruptibly();
    }

    private static final class Answer extends SimpleChannelInboundHandler<ByteBuf> {
        @Override
        protected void channelRead0(ChannelHandlerContext context, ByteBuf question) {
            SSLSession session =
                    context.pipeline().get(SslHandler.class).engine().getSession();
            context.writeAndFlush(Unpooled.copiedBuffer(nameIn(session) + "\n", UTF_8));
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable refused) {
            context.close();
        }

        private static String nameIn(SSLSession session) {
            try {
                return session.getPeerPrincipal().getName();
            } catch (SSLPeerUnverifiedException none) {
                return "anonymous";
            }
        }
    }
}
