package io.tideline.broker.peer;

import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.tideline.broker.network.Transport;
import io.tideline.protocol.Endpoint;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The peer port. It checks each {@link Hello}, then passes the connection to the data plane or to the control plane.
 */
public final class PeerListener implements AutoCloseable {
    /** Serves every purpose but replication, on the control loop. */
    public interface Greeter {
        /**
         * Sees every node's {@link Hello} first, even one that is rejected. The id is empty if there is no cluster yet.
         */
        default void noticed(Hello hello, String ownClusterId) {}

        /** Must send the welcome, or a rejection made from it, and then open or close the connection. */
        void greeted(Hello hello, Welcome.Builder welcome, PeerConnection connection);
    }

    private static final int MAX_AWAITING_HELLO = 512;
    private static final int MAX_AWAITING_HELLO_PER_ADDRESS = 64;

    /**
     * The connections that have yet to send a {@link Hello}, with their addresses. Their handshakes must not crowd out
     * a failover's.
     */
    private final Map<Channel, InetAddress> awaitingHello = new ConcurrentHashMap<>();

    private final ControlLoop loop;
    private final LocalPeer self;
    private final Greeter greeter;
    private final EventLoop replicationLoop;
    private final ReplicationAcceptor acceptor;
    private final Channel port;

    /** Returns once the port is bound. Connections wait until {@link #startAccepting}. */
    public PeerListener(
            Endpoint endpoint,
            ControlLoop loop,
            LocalPeer self,
            Greeter greeter,
            EventLoop replicationLoop,
            ReplicationAcceptor acceptor) {
        this.loop = loop;
        this.self = self;
        this.greeter = greeter;
        this.replicationLoop = replicationLoop;
        this.acceptor = acceptor;
        ChannelInitializer<Channel> initializer = new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
                if (!admit(channel)) {
                    channel.close();
                    return;
                }
                self.transport().accepted(channel);
                PeerConnection connection = new PeerConnection(channel, loop::fail);
                connection.expect(Hello.parser(), new Greeting(channel, connection));
            }
        };
        this.port = Transport.bind(
                Transport.listener(loop.eventLoop())
                        .option(ChannelOption.AUTO_READ, false)
                        .childHandler(initializer),
                endpoint,
                "peer.listener");
    }

    /** Takes effect after the tasks that the control loop has already been given. */
    public void startAccepting() {
        loop.execute(() -> port.config().setAutoRead(true));
    }

    /** Stops listening, and leaves open connections alone. Blocks, so not for the control loop. */
    @Override
    public void close() {
        if (port.isOpen()) {
            port.close().awaitUninterruptibly();
        }
    }

    private boolean admit(Channel channel) {
        if (!(channel.remoteAddress() instanceof InetSocketAddress remote)
                || awaitingHello.size() >= MAX_AWAITING_HELLO
                || Collections.frequency(awaitingHello.values(), remote.getAddress())
                        >= MAX_AWAITING_HELLO_PER_ADDRESS) {
            return false;
        }
        awaitingHello.put(channel, remote.getAddress());
        channel.closeFuture().addListener(closed -> awaitingHello.remove(channel));
        return true;
    }

    private final class Greeting implements MessageChannel.Receiver<Hello> {
        private final Channel channel;
        private final PeerConnection connection;

        Greeting(Channel channel, PeerConnection connection) {
            this.channel = channel;
            this.connection = connection;
        }

        @Override
        public void received(Hello hello) {
            awaitingHello.remove(channel);
            Welcome.Builder welcome = self.identity().welcomeFor(hello);
            if (hello.getMinVersion() < 1 || hello.getNodeId() < 0) {
                connection.reject("its first frame is not a node's greeting");
                return;
            }
            loop.run(() -> greeter.noticed(hello, welcome.getClusterId()));
            if (welcome.getRejection() != Rejection.REJECTION_NONE) {
                connection.closeWith(welcome.build());
            } else if (hello.hasReplication()) {
                connection.moveTo(replicationLoop, () -> {
                    connection.greet(welcome.build());
                    connection.handOver(channel -> acceptor.accept(
                            channel, hello.getNodeId(), hello.getReplication().getFollowerNodeEpoch()));
                });
            } else {
                loop.run(() -> greeter.greeted(hello, welcome, connection));
            }
        }

        @Override
        public void closed() {
            // A peer that leaves before its handshake has no state to clean up.
        }
    }
}
