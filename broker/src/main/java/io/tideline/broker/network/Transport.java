package io.tideline.broker.network;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.epoll.EpollTcpInfo;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.tideline.broker.startup.StartupException;
import io.tideline.protocol.Endpoint;
import java.net.InetSocketAddress;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Netty's native transport where there is one, and NIO elsewhere. */
public final class Transport {
    /** Netty's default allocates and zeroes fresh memory for most buffers of a batch's size. */
    public static final ByteBufAllocator ALLOCATOR = PooledByteBufAllocator.DEFAULT;

    private static final boolean NATIVE = Epoll.isAvailable();

    private Transport() {}

    public static EventLoopGroup newLoops(String threadName, int threads) {
        return new MultiThreadIoEventLoopGroup(
                threads,
                new DefaultThreadFactory(threadName),
                NATIVE ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
    }

    /** For work that must stay off the loops. The threads end when there is none. */
    public static ExecutorService onDemand(String threadName, int threads, int maxWaitingTasks) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                threads,
                threads,
                5,
                TimeUnit.SECONDS,
                new ArrayBlockingQueue<>(maxWaitingTasks),
                new DefaultThreadFactory(threadName, true));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    public static Bootstrap dialer(EventLoopGroup loops) {
        return new Bootstrap()
                .group(loops)
                .channel(NATIVE ? EpollSocketChannel.class : NioSocketChannel.class)
                .option(ChannelOption.ALLOCATOR, ALLOCATOR)
                .option(ChannelOption.TCP_NODELAY, true);
    }

    public static ServerBootstrap listener(EventLoopGroup loops) {
        return new ServerBootstrap()
                .group(loops)
                .channel(NATIVE ? EpollServerSocketChannel.class : NioServerSocketChannel.class)
                .option(ChannelOption.SO_REUSEADDR, true)
                .childOption(ChannelOption.ALLOCATOR, ALLOCATOR)
                .childOption(ChannelOption.TCP_NODELAY, true);
    }

    /** Binds a listener, or says which {@code setting} to change. Blocks, so not for an event loop. */
    public static Channel bind(ServerBootstrap listener, Endpoint endpoint, String setting) {
        ChannelFuture bound = listener.bind(new InetSocketAddress(endpoint.host(), endpoint.port()))
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw cannotListen(endpoint, setting, bound.cause());
        }
        return bound.channel();
    }

    /**
     * Whether the kernel has recently sent data on a connection; false if it cannot tell. The kernel accepts more from
     * the node only when a third of the socket's buffer is free, which for a slow reader can be many seconds apart.
     */
    public static boolean hasSentWithin(Channel channel, long millis) {
        if (!(channel instanceof EpollSocketChannel socket) || !socket.isOpen()) {
            return false;
        }
        EpollTcpInfo info = socket.tcpInfo();
        // A sandbox such as gVisor leaves fields at zero, which would read as sending without pause.
        return info.sndMss() > 0 && info.lastDataSent() <= millis;
    }

    /** Closes at once, from the pipeline's head, since TLS would first wait for all that is unsent. */
    public static void closeAbruptly(Channel channel) {
        ChannelHandlerContext first = channel.pipeline().firstContext();
        if (first != null) {
            first.close();
        }
    }

    public static StartupException cannotListen(Endpoint endpoint, String setting, Throwable cause) {
        return new StartupException(
                "Cannot listen on %s, which is in use or is not an address of this machine: free the port or change '%s'."
                        .formatted(endpoint, setting),
                cause);
    }
}
