package io.tideline.broker.listener;

import io.micrometer.core.instrument.MeterRegistry;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.ImmediateEventExecutor;
import io.tideline.broker.config.ConnectionLimits;
import io.tideline.broker.config.Listener;
import io.tideline.broker.config.ListenerLimits;
import io.tideline.broker.network.AcceptLimiter;
import io.tideline.broker.network.FrameDecoder;
import io.tideline.broker.network.Transport;
import io.tideline.broker.tls.TlsEndpoint;
import io.tideline.protocol.Endpoint;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * The ports that Kafka clients connect to. They are bound at once, so that a port in use stops start-up early, but clients
 * wait in the kernel's backlog until the node is ready to {@link #open} them.
 */
public final class ClientListeners implements AutoCloseable {
    private final EventLoopGroup loops;
    private final ListenerLimits limits;
    private final ByteBufAllocator allocator;
    private final AcceptLimiter acceptLimiter;
    private final List<Channel> servers = new ArrayList<>();
    private final List<TlsEndpoint> certificates = new ArrayList<>();

    /** Hashes passwords. One thread bounds the CPU that logins can take. A connection queues at most one task. */
    private final ExecutorService hasher =
            Executors.newSingleThreadExecutor(new DefaultThreadFactory("tideline-logins", true));

    /** Once closed it closes whatever is added, which covers a connection that was being accepted meanwhile. */
    private final ChannelGroup connections = new DefaultChannelGroup(ImmediateEventExecutor.INSTANCE, true);

    private volatile @Nullable ListenerContext context;
    private volatile boolean closed;

    public ClientListeners(EventLoopGroup loops, ListenerLimits limits) {
        this(loops, limits, Transport.ALLOCATOR);
    }

    ClientListeners(EventLoopGroup loops, ListenerLimits limits, ByteBufAllocator allocator) {
        this.loops = loops;
        this.limits = limits;
        this.allocator = allocator;
        this.acceptLimiter =
                new AcceptLimiter(limits.connections().descriptors().clientConnections());
    }

    /**
     * Binds a port, or throws a {@link io.tideline.broker.startup.StartupException}. Blocks, so not for an event loop.
     *
     * @return where it listens, with the real port if port 0 was asked for
     */
    public Endpoint bind(Listener listener) {
        TlsEndpoint tls = listener.tls() == null ? null : TlsEndpoint.open(listener.tls());
        if (tls != null) {
            certificates.add(tls);
        }
        ServerBootstrap bootstrap = Transport.listener(loops)
                .option(ChannelOption.AUTO_READ, false)
                .handler(acceptLimiter)
                .childOption(ChannelOption.ALLOCATOR, allocator)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childOption(ChannelOption.RECVBUF_ALLOCATOR, FrameDecoder.largeReads())
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        ConnectionSetup.serve(channel, listener, tls, Objects.requireNonNull(context));
                        connections.add(channel);
                    }
                });
        Channel server = Transport.bind(bootstrap, listener.bound(), "listeners");
        servers.add(server);
        return new Endpoint(listener.bound().host(), ((InetSocketAddress) server.localAddress()).getPort());
    }

    /** Starts to accept clients, for the APIs that are in the table. */
    public void open(ApiTable apis, Users users, MeterRegistry registry) {
        limits.connections().logShortfall();
        context = ListenerContext.of(apis, limits, users, registry, loops.next(), hasher, () -> closed);
        servers.forEach(server -> server.config().setAutoRead(true));
    }

    /** Applies the node's live settings to new connections. Only once it is {@link #open}. */
    public void apply(Map<String, String> liveSettings) {
        ConnectionTable table =
                Objects.requireNonNull(context).connectionQuotas().connections();
        ConnectionLimits next = limits.connections().under(liveSettings);
        if (!next.equals(table.limits())) {
            table.limit(next);
            next.logShortfall();
        }
    }

    /** Frees the ports and closes every connection. Blocks, so not for an event loop; the loops are left running. */
    @Override
    public void close() {
        if (!closed) {
            closed = true;
            servers.forEach(server -> server.close().awaitUninterruptibly());
            connections.close().awaitUninterruptibly();
            hasher.shutdownNow();
            certificates.forEach(TlsEndpoint::close);
        }
    }
}
