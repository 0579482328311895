package io.tideline.broker.peer;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ConnectTimeoutException;
import io.netty.channel.EventLoop;
import io.tideline.broker.network.Transport;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.quorum.QuorumLineage;
import io.tideline.metadata.records.Ids;
import io.tideline.protocol.Endpoint;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;

/** Connects to other nodes. Safe for any thread. */
public final class PeerDialer implements Dialer {
    private static final int CONNECT_MILLIS = 2000;

    private final ControlLoop loop;
    private final LocalPeer self;

    private record Handshake(Welcome welcome, PeerConnection connection) {}

    public PeerDialer(ControlLoop loop, LocalPeer self) {
        this.loop = loop;
        this.self = self;
    }

    @Override
    public boolean wasRefused(Throwable failure) {
        return failure instanceof ConnectException && !(failure instanceof ConnectTimeoutException);
    }

    @Override
    public CompletableFuture<Answer> dial(Endpoint endpoint, Hello hello) {
        CompletableFuture<Answer> answer = new CompletableFuture<>();
        CompletableFuture<Handshake> answered = new CompletableFuture<>();
        // Not by thenApply, which would hide a failure's type from wasRefused.
        answered.whenComplete((handshake, failure) -> {
            if (failure != null) {
                answer.completeExceptionally(failure);
            } else {
                answer.complete(new Answer(handshake.welcome(), handshake.connection()));
            }
        });
        start(loop.eventLoop(), endpoint, hello, answered);
        return answer;
    }

    /** Completes on {@code channelLoop} with a channel that has no handlers but those of TLS. */
    public CompletableFuture<Channel> dialReplication(EventLoop channelLoop, NodeInfo leader, long myNodeEpoch) {
        Hello hello = self.identity()
                .helloTo(leader.id())
                .setMinVersion(self.identity().clusterVersion().level())
                .setReplication(ReplicationStart.newBuilder()
                        .setFollowerNodeEpoch(myNodeEpoch)
                        .setLeaderIncarnation(Ids.encode(leader.incarnation())))
                .build();
        CompletableFuture<Channel> result = new CompletableFuture<>();
        CompletableFuture<Handshake> answered = new CompletableFuture<>();
        answered.whenComplete((answer, failure) -> {
            if (failure != null) {
                result.completeExceptionally(failure);
            } else if (answer.welcome().getRejection() != Rejection.REJECTION_NONE) {
                answer.connection().close();
                result.completeExceptionally(new IOException("Cannot replicate from node %s at %s: %s"
                        .formatted(leader.id(), leader.peerEndpoint(), Dialer.explain(answer.welcome()))));
            } else {
                answer.connection().handOver(channel -> {
                    if (!result.complete(channel)) {
                        channel.close();
                    }
                });
            }
        });
        start(channelLoop, leader.peerEndpoint(), hello, answered);
        return result;
    }

    private void start(EventLoop channelLoop, Endpoint endpoint, Hello hello, CompletableFuture<Handshake> answered) {
        resolve(self.route(endpoint))
                .thenAcceptAsync(address -> connect(channelLoop, endpoint, address, hello, answered), channelLoop)
                .whenCompleteAsync(
                        (connecting, failure) -> {
                            if (failure != null) {
                                answered.completeExceptionally(failure);
                            }
                        },
                        channelLoop);
    }

    /** Netty would look a name up on the event loop, where a slow name server would hold up heartbeats. */
    private CompletableFuture<InetSocketAddress> resolve(Endpoint endpoint) {
        return loop.hostNames()
                .resolve(endpoint.host())
                .thenApply(address -> new InetSocketAddress(address, endpoint.port()));
    }

    private void connect(
            EventLoop channelLoop,
            Endpoint endpoint,
            InetSocketAddress address,
            Hello hello,
            CompletableFuture<Handshake> answered) {
        ChannelFuture connecting = Transport.dialer(channelLoop)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_MILLIS)
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        // The handshakes start once there is a connection.
                        self.transport().dialled(channel, endpoint);
                    }
                })
                .connect(address);
        connecting.addListener(connected -> {
            if (!connected.isSuccess()) {
                answered.completeExceptionally(connected.cause());
                return;
            }
            PeerConnection connection = new PeerConnection(connecting.channel(), loop::fail);
            connection.expect(Welcome.parser(), new MessageChannel.Receiver<>() {
                @Override
                public void received(Welcome welcome) {
                    if (welcome.getRejection() == Rejection.REJECTION_OTHER_LINEAGE) {
                        self.identity().heard(welcome.getClusterId(), new QuorumLineage(welcome.getLineage()));
                    }
                    answered.complete(new Handshake(welcome, connection));
                }

                @Override
                public void closed() {
                    answered.completeExceptionally(
                            new IOException(address + " closed the connection before it answered"));
                }
            });
            connection.greet(hello);
        });
    }
}
