package io.tideline.metadata.quorum;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.grpc.server.GrpcServices;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyServerBuilder;
import org.apache.ratis.thirdparty.io.netty.channel.Channel;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelHandlerContext;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelInboundHandlerAdapter;
import org.apache.ratis.thirdparty.io.netty.channel.EventLoopGroup;
import org.apache.ratis.thirdparty.io.netty.channel.ReflectiveChannelFactory;
import org.apache.ratis.thirdparty.io.netty.channel.ServerChannel;
import org.apache.ratis.util.NettyUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Bounds the connections to Ratis, which does not count them, so that stray sockets cannot take the descriptors that
 * storage needs. One event loop accepts and serves them all, and owns this state.
 *
 * <p>A newcomer always gets in, since it may be a voter. To make room, the address with the most connections loses its
 * quietest one.
 */
final class RaftPort implements GrpcServices.Customizer, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RaftPort.class);

    /** Each other voter needs only a few. */
    static final int MAX_CONNECTIONS = 64;

    /** With a server channel of our making, gRPC does not lend its own loops. */
    private final EventLoopGroup loop = NettyUtils.newEventLoopGroup("tideline-raft-port", 1, /* useEpoll= */ true);

    private final List<RaftConnection> oldestFirst = new ArrayList<>();
    private final HandshakeFailures handshakeFailures = new HandshakeFailures();
    private long reads;
    private boolean hasWarned;

    @Override
    public NettyServerBuilder customize(NettyServerBuilder builder, EnumSet<GrpcServices.Type> types) {
        return builder.bossEventLoopGroup(loop).workerEventLoopGroup(loop).channelFactory(this::newServerChannel);
    }

    /** For once Ratis has closed. */
    @Override
    public void close() {
        loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
    }

    private ServerChannel newServerChannel() {
        ServerChannel server = new ReflectiveChannelFactory<>(NettyUtils.getServerChannelClass(loop)).newChannel();
        server.pipeline().addFirst(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object accepted) {
                admit((Channel) accepted);
                context.fireChannelRead(accepted);
            }
        });
        return server;
    }

    private void admit(Channel channel) {
        if (oldestFirst.size() >= MAX_CONNECTIONS) {
            RaftConnection quietest = quietestOfTheBusiestAddress();
            if (!hasWarned) {
                hasWarned = true;
                LOG.warn(
                        "The Raft port has {} connections, the most from {}, and closes one for each new one."
                                + " Let only the other nodes reach 'raft.listener'.",
                        MAX_CONNECTIONS,
                        quietest.address.getHostAddress());
            }
            oldestFirst.remove(quietest);
            // From the pipeline's head, since gRPC would wait for the other end to agree.
            quietest.channel.pipeline().firstContext().close();
        }
        RaftConnection connection = new RaftConnection(channel);
        oldestFirst.add(connection);
        channel.pipeline().addFirst(connection);
        channel.closeFuture().addListener(closed -> oldestFirst.remove(connection));
    }

    private RaftConnection quietestOfTheBusiestAddress() {
        Map<InetAddress, Integer> counts = new HashMap<>();
        oldestFirst.forEach(connection -> counts.merge(connection.address, 1, Integer::sum));
        return oldestFirst.stream()
                .min(Comparator.<RaftConnection>comparingInt(connection -> -counts.getOrDefault(connection.address, 0))
                        .thenComparingLong(connection -> connection.lastRead))
                .orElseThrow();
    }

    private final class RaftConnection extends ChannelInboundHandlerAdapter {
        private final Channel channel;
        private final InetAddress address;

        /** The number of its last read among all of the port's, or 0 if it has sent nothing. */
        private long lastRead;

        RaftConnection(Channel channel) {
            this.channel = channel;
            this.address = channel.remoteAddress() instanceof InetSocketAddress remote
                    ? remote.getAddress()
                    : InetAddress.getLoopbackAddress();
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object bytes) {
            if (lastRead == 0) {
                handshakeFailures.watch(channel, address);
            }
            lastRead = ++reads;
            context.fireChannelRead(bytes);
        }
    }
}
