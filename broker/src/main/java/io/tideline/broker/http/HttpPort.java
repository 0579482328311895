package io.tideline.broker.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.ssl.ClientAuth;
import io.tideline.broker.config.DescriptorBudget;
import io.tideline.broker.config.HttpConfig;
import io.tideline.broker.network.AcceptLimiter;
import io.tideline.broker.network.Transport;
import io.tideline.broker.tls.TlsEndpoint;
import java.net.InetAddress;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves HTTP on an event loop of its own, one request at a time on each connection. When connections or memory for
 * unsent responses run out, the connection that has waited longest is closed, so that stalled clients cannot keep a
 * probe out. At the connection limit, it is chosen from the address that has the most.
 */
public final class HttpPort implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(HttpPort.class);
    private static final int MAX_LINE_BYTES = 8 << 10;
    private static final int MAX_HEADER_BYTES = 16 << 10;
    private static final int MAX_BODY_BYTES = 256 << 10;
    private static final long MAX_UNSENT_BYTES = 32 << 20;

    /** The timeout for sending a request and reading its response, together. */
    private static final long EXCHANGE_SECONDS = 60;

    /** Slows the guessing of passwords, as the clients' listeners do. */
    private static final long REFUSAL_DELAY_MILLIS = 100;

    private static final String POLICY =
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

    private final EventLoopGroup loops = Transport.newLoops("tideline-http", 1);
    private final Function<WebRequest, CompletableFuture<WebResponse>> site;
    private final @Nullable TlsEndpoint tls;
    private final Set<HttpConnection> longestWaitingFirst = new LinkedHashSet<>();
    private final int maxConnections = DescriptorBudget.ofThisProcess().httpConnections();
    private final AcceptLimiter acceptLimiter = new AcceptLimiter(maxConnections);

    private HttpPort(@Nullable TlsEndpoint tls, Function<WebRequest, CompletableFuture<WebResponse>> site) {
        this.tls = tls;
        this.site = site;
    }

    /**
     * {@code site} is called on the loop, and must not block.
     *
     * @throws StartupException if the address cannot be bound, or the files for TLS cannot be used
     */
    public static HttpPort open(HttpConfig config, Function<WebRequest, CompletableFuture<WebResponse>> site) {
        HttpPort port = new HttpPort(config.tls() == null ? null : TlsEndpoint.open(config.tls()), site);
        try {
            Transport.bind(
                    Transport.listener(port.loops).handler(port.acceptLimiter).childHandler(port.new Initializer()),
                    config.bound(),
                    "http.listener");
            return port;
        } catch (RuntimeException cannotListen) {
            port.close();
            throw cannotListen;
        }
    }

    public void registerGauges(MeterRegistry registry) {
        Gauge.builder("tideline.http.connections", acceptLimiter::sockets)
                .description("Open connections to the HTTP port")
                .register(registry);
        Gauge.builder("tideline.http.connections.limit", () -> maxConnections)
                .description("The most connections that the HTTP port keeps")
                .register(registry);
    }

    /** For brief tasks that must run even while the node's other loops are stuck. */
    public ScheduledExecutorService timers() {
        return loops;
    }

    @Override
    public void close() {
        loops.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
        if (tls != null) {
            tls.close();
        }
    }

    private HttpConnection longestWaitingOfTheBusiestAddress() {
        Map<InetAddress, Long> counts = longestWaitingFirst.stream()
                .collect(Collectors.groupingBy(connection -> connection.address, Collectors.counting()));
        Long most = Collections.max(counts.values());
        return longestWaitingFirst.stream()
                .filter(connection -> most.equals(counts.get(connection.address)))
                .findFirst()
                .orElseThrow();
    }

    private final class Initializer extends ChannelInitializer<SocketChannel> {
        @Override
        protected void initChannel(SocketChannel channel) {
            if (tls != null) {
                channel.pipeline().addLast(tls.newServerHandler(channel.alloc(), ClientAuth.NONE));
            }
            channel.pipeline()
                    .addLast(
                            new HttpServerCodec(new HttpDecoderConfig()
                                    .setMaxInitialLineLength(MAX_LINE_BYTES)
                                    .setMaxHeaderSize(MAX_HEADER_BYTES)),
                            new Aggregator(),
                            new HttpConnection(channel));
        }
    }

    private static final class Aggregator extends HttpObjectAggregator {
        Aggregator() {
            super(MAX_BODY_BYTES, true);
        }

        /**
         * Netty's own response has no text. The rest of the body is read and dropped, so that a browser gets to show
         * this.
         */
        @Override
        protected void handleOversizedMessage(ChannelHandlerContext context, HttpMessage oversized) {
            ByteBuf text = Unpooled.copiedBuffer(
                    "A form may have at most 256 KiB, and nothing was done. Go back and shorten it, or use the command line.\n",
                    UTF_8);
            FullHttpResponse refusal = new DefaultFullHttpResponse(
                    HttpVersion.HTTP_1_1, HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE, text);
            refusal.headers()
                    .set(HttpHeaderNames.CONTENT_TYPE, "text/plain")
                    .setInt(HttpHeaderNames.CONTENT_LENGTH, text.readableBytes());
            context.writeAndFlush(refusal);
        }
    }

    private final class HttpConnection extends SimpleChannelInboundHandler<FullHttpRequest> {
        private final SocketChannel channel;
        private final InetAddress address;
        private @Nullable Future<?> deadline;
        private boolean answering;
        private long unsentBytes;

        HttpConnection(SocketChannel channel) {
            this.channel = channel;
            this.address = channel.remoteAddress().getAddress();
        }

        @Override
        public void channelActive(ChannelHandlerContext context) {
            if (longestWaitingFirst.size() >= maxConnections) {
                longestWaitingOfTheBusiestAddress().evict();
            }
            awaitRequest();
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            forget();
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            LOG.debug("Closing the HTTP connection from {}", channel.remoteAddress(), cause);
            dismiss();
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
            if (answering) {
                // No browser or scraper pipelines requests, and a client that does has to retry.
                dismiss();
                return;
            }
            answering = true;
            boolean isReadable = request.decoderResult().isSuccess();
            boolean keepAlive = isReadable
                    && HttpUtil.isKeepAlive(request)
                    && request.protocolVersion().isKeepAliveDefault();
            (isReadable ? answer(request) : malformed())
                    .whenCompleteAsync(
                            (response, bug) -> {
                                if (bug != null) {
                                    LOG.error("Failed to answer an HTTP request", bug);
                                    send(
                                            WebResponse.text(
                                                    HttpResponseStatus.INTERNAL_SERVER_ERROR,
                                                    "The node failed to answer. Its log says why."),
                                            keepAlive);
                                } else if (response.status().equals(HttpResponseStatus.UNAUTHORIZED)) {
                                    channel.eventLoop()
                                            .schedule(
                                                    () -> send(response, keepAlive),
                                                    REFUSAL_DELAY_MILLIS,
                                                    TimeUnit.MILLISECONDS);
                                } else {
                                    send(response, keepAlive);
                                }
                            },
                            channel.eventLoop());
        }

        private CompletableFuture<WebResponse> answer(FullHttpRequest request) {
            WebRequest read;
            try {
                read = WebRequest.of(request, channel);
            } catch (IllegalArgumentException badEscape) {
                return malformed();
            }
            return site.apply(read);
        }

        private CompletableFuture<WebResponse> malformed() {
            return CompletableFuture.completedFuture(
                    WebResponse.text(HttpResponseStatus.BAD_REQUEST, "The request is malformed or too long."));
        }

        private void send(WebResponse answer, boolean keepAlive) {
            if (!channel.isActive()) {
                return;
            }
            List<HttpConnection> behind = longestWaitingFirst.stream()
                    .filter(other -> other.unsentBytes > 0)
                    .toList();
            long unsent = behind.stream().mapToLong(other -> other.unsentBytes).sum();
            for (Iterator<HttpConnection> others = behind.iterator(); unsent > MAX_UNSENT_BYTES; ) {
                HttpConnection other = others.next();
                unsent -= other.unsentBytes;
                other.evict();
            }
            FullHttpResponse response = new DefaultFullHttpResponse(
                    HttpVersion.HTTP_1_1, answer.status(), Unpooled.wrappedBuffer(answer.body()));
            response.headers()
                    .set(HttpHeaderNames.CONTENT_TYPE, answer.contentType())
                    .setInt(HttpHeaderNames.CONTENT_LENGTH, answer.body().length)
                    .set(HttpHeaderNames.CACHE_CONTROL, "no-store")
                    .set(HttpHeaderNames.CONTENT_SECURITY_POLICY, POLICY)
                    .set("x-content-type-options", "nosniff")
                    .set("referrer-policy", "same-origin")
                    .set("cross-origin-resource-policy", "same-origin");
            answer.headers().forEach(response.headers()::set);
            HttpUtil.setKeepAlive(response, keepAlive);
            unsentBytes = answer.body().length;
            channel.writeAndFlush(response).addListener(sent -> {
                unsentBytes = 0;
                if (sent.isSuccess() && keepAlive) {
                    awaitRequest();
                } else {
                    dismiss();
                }
            });
        }

        private void awaitRequest() {
            forget();
            longestWaitingFirst.add(this);
            answering = false;
            deadline = channel.eventLoop().schedule(this::dismiss, EXCHANGE_SECONDS, TimeUnit.SECONDS);
        }

        private void dismiss() {
            forget();
            channel.close();
        }

        private void evict() {
            forget();
            Transport.closeAbruptly(channel);
        }

        private void forget() {
            longestWaitingFirst.remove(this);
            if (deadline != null) {
                deadline.cancel(false);
            }
        }
    }
}
