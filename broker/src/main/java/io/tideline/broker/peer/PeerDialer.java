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
import io.tideline.protocol.text.UserText;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;

/** Connects to other nodes. Safe for any thread. */
public final class PeerDialer {
    private static final int CONNECT_MILLIS = 2000;

    private final ControlLoop loop;
    private final LocalPeer self;

    /** The other node's answer. The caller must open or close the connection as soon as it gets this. */
    public record Answer(Welcome welcome, PeerConnection connection) {}

    public PeerDialer(ControlLoop loop, LocalPeer self) {
        this.loop = loop;
        this.self = self;
    }

    /** Whether a dial failed because nothing listens at the address, as against a network that gave no answer. */
    public static boolean wasRefused(Throwable failure) {
        return failure instanceof ConnectException && !(failure instanceof ConnectTimeoutException);
    }

    /** For a rejection that the operator should hear of: what is wrong at the other end. */
    public static String explain(Welcome rejected) {
        return switch (rejected.getRejection()) {
            case REJECTION_NO_COMMON_VERSION ->
                "it runs Tideline %s, which is too far from this node's release"
                        .formatted(UserText.quote(
                                Releases.of(rejected.getProcess()).release().name()));
            case REJECTION_OTHER_CLUSTER -> "it belongs to cluster " + UserText.quote(rejected.getClusterId());
            case REJECTION_OTHER_NODE -> "another process answers there, as node " + rejected.getNodeId();
            case REJECTION_NOT_A_VOTER -> "it does not take itself for a voter";
            case REJECTION_OTHER_LINEAGE -> "it and this node are on different sides of a recovery of the quorum";
            default -> "it turns the connection down";
        };
    }

    /** Completes on the control loop, and never before this has returned there. */
    public CompletableFuture<Answer> dial(Endpoint endpoint, Hello hello) {
        CompletableFuture<Answer> answered = new CompletableFuture<>();
        start(loop.eventLoop(), endpoint, hello, answered);
        return answered;
    }

    /** For a purpose that ends with the welcome. */
    public CompletableFuture<Welcome> ask(Endpoint endpoint, Hello hello) {
        return dial(endpoint, hello).thenApply(answer -> {
            answer.connection().close();
            return answer.welcome();
        });
    }

    /** Completes on {@code channelLoop} with a channel that has no handlers but those of TLS. */
    public CompletableFuture<Channel> dialReplication(EventLoop channelLoop, NodeInfo leader, long myNodeEpoch) {
        Hello hello = self.helloTo(leader.id())
                .setMinVersion(self.clusterVersion().level())
                .setReplication(ReplicationStart.newBuilder()
                        .setFollowerNodeEpoch(myNodeEpoch)
                        .setLeaderIncarnation(Ids.encode(leader.incarnation())))
                .build();
        CompletableFuture<Channel> result = new CompletableFuture<>();
        CompletableFuture<Answer> answered = new CompletableFuture<>();
        answered.whenComplete((answer, failure) -> {
            if (failure != null) {
                result.completeExceptionally(failure);
            } else if (answer.welcome().getRejection() != Rejection.REJECTION_NONE) {
                answer.connection().close();
                result.completeExceptionally(new IOException("Cannot replicate from node %s at %s: %s"
                        .formatted(leader.id(), leader.peerEndpoint(), explain(answer.welcome()))));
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

    private void start(EventLoop channelLoop, Endpoint endpoint, Hello hello, CompletableFuture<Answer> answered) {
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
            CompletableFuture<Answer> answered) {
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
            connection.expect(Welcome.parser(), new PeerConnection.Receiver<>() {
                @Override
                public void received(Welcome welcome) {
                    if (welcome.getRejection() == Rejection.REJECTION_OTHER_LINEAGE) {
                        self.heard(welcome.getClusterId(), new QuorumLineage(welcome.getLineage()));
                    }
                    answered.complete(new Answer(welcome, connection));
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
