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
import io.netty.util.concurrent.ImmediateEventExecutor;
import io.tideline.broker.network.FrameReader;
import io.tideline.broker.network.Transport;
import io.tideline.protocol.Endpoint;
import java.net.InetSocketAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The port that Kafka clients connect to. It is bound at once, so that a port in use stops start-up early, but clients
 * wait in the kernel's backlog until the node is ready to {@link #open()} it.
 */
public final class ClientListener implements AutoCloseable {
    private final ApiTable apis;
    private final MeterRegistry registry;
    private final Channel server;
    private final Endpoint endpoint;

    /** Once closed it closes whatever is added, which covers a connection that was being accepted meanwhile. */
    private final ChannelGroup connections = new DefaultChannelGroup(ImmediateEventExecutor.INSTANCE, true);

    private volatile @Nullable Router router;
    private volatile boolean closed;

    /** Binds the port, or throws a {@link io.tideline.broker.StartupException}. Blocks, so not for an event loop. */
    public static ClientListener bind(
            Endpoint endpoint, EventLoopGroup loops, ApiTable apis, ListenerLimits limits, MeterRegistry registry) {
        return new ClientListener(endpoint, loops, apis, limits, registry, Transport.ALLOCATOR);
    }

    ClientListener(
            Endpoint endpoint,
            EventLoopGroup loops,
            ApiTable apis,
            ListenerLimits limits,
            MeterRegistry registry,
            ByteBufAllocator allocator) {
        this.apis = apis;
        this.registry = registry;
        ListenerMeters meters = ListenerMeters.in(registry);
        ServerBootstrap bootstrap = Transport.listener(loops)
                .option(ChannelOption.AUTO_READ, false)
                .childOption(ChannelOption.ALLOCATOR, allocator)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childOption(ChannelOption.RECVBUF_ALLOCATOR, FrameReader.largeReads())
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        Connection.serve(channel, Objects.requireNonNull(router), limits, meters, () -> closed);
                        connections.add(channel);
                    }
                });
        this.server = Transport.bind(bootstrap, endpoint, "listeners");
        this.endpoint = new Endpoint(endpoint.host(), ((InetSocketAddress) server.localAddress()).getPort());
    }

    /** Where it listens, with the real port if port 0 was asked for. */
    public Endpoint endpoint() {
        return endpoint;
    }

    /** Starts to accept clients, for the APIs that are in the table by now. */
    public void open() {
        router = apis.router(registry);
        server.config().setAutoRead(true);
    }

    /** Frees the port and closes every connection. Blocks, so not for an event loop; the loops are left running. */
    @Override
    public void close() {
        if (!closed) {
            closed = true;
            server.close().awaitUninterruptibly();
            connections.close().awaitUninterruptibly();
        }
    }
}
