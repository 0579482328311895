package io.tideline.broker.peer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.tideline.broker.folder.DataFolder;
import io.tideline.broker.machine.Machine;
import io.tideline.broker.network.Transport;
import io.tideline.metadata.image.Capacity;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.NodeState;
import io.tideline.metadata.records.Ids;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.version.ClusterVersion;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PeerLinkTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final CompletableFuture<Throwable> fatal = new CompletableFuture<>();
    private final ControlLoop loop = new ControlLoop(1, fatal::complete);
    private final EventLoopGroup replicationLoops = Transport.newLoops("test-replication", 1);
    private final EventLoop replicationLoop = replicationLoops.next();
    private final CompletableFuture<String> accepted = new CompletableFuture<>();
    private DataFolder leaderFolder;
    private DataFolder followerFolder;
    private LocalPeer leader;
    private LocalPeer follower;
    private Endpoint endpoint;
    private PeerListener listener;

    @BeforeEach
    void listenAsNodeOne(@TempDir Path root) throws IOException {
        leaderFolder = DataFolder.open(root.resolve("1"), 1);
        leaderFolder.joinCluster("ours");
        leader = new LocalPeer(1, leaderFolder, null, Machine.REAL);
        followerFolder = DataFolder.open(root.resolve("2"), 2);
        follower = new LocalPeer(2, followerFolder, null, Machine.REAL);
        try (ServerSocket free = new ServerSocket(0, 1, LOOPBACK)) {
            endpoint = new Endpoint(LOOPBACK.getHostAddress(), free.getLocalPort());
        }
        listener = new PeerListener(
                endpoint,
                loop,
                leader,
                (hello, welcome, connection) -> connection.closeWith(welcome.build()),
                replicationLoop,
                this::greetAndEcho);
        listener.startAccepting();
    }

    @AfterEach
    void stop() {
        listener.close();
        loop.close();
        replicationLoops.shutdownGracefully(0, 0, TimeUnit.SECONDS).syncUninterruptibly();
        leaderFolder.close();
        followerFolder.close();
        assertThat(fatal).isNotDone();
    }

    @Test
    void replicationConnectionIsHandedOverBareOnTheDataLoopWithNoByteLost() throws IOException {
        followerFolder.joinCluster("ours");
        List<String> received = new CopyOnWriteArrayList<>();
        CompletableFuture<String> dialled = new CompletableFuture<>();

        replicationLoop.execute(() -> dialReplication(leader.identity().incarnation())
                .thenAccept(channel -> {
                    dialled.complete(stateOf(channel));
                    channel.pipeline().addLast(new SimpleChannelInboundHandler<ByteBuf>() {
                        @Override
                        protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
                            received.add(bytes.toString(StandardCharsets.US_ASCII));
                        }
                    });
                    channel.writeAndFlush(ascii("echo"));
                }));

        assertThat(dialled.join()).isEqualTo("on the data loop: true, handlers: []");
        assertThat(accepted.join()).isEqualTo("node 2 at epoch 7, on the data loop: true, handlers: []");
        await().until(() -> String.join("", received).equals("first echo"));
    }

    @Test
    void replicationIsRefusedToAnotherClusterAndFromAnotherProcess() throws IOException {
        assertThatThrownBy(dialReplication(leader.identity().incarnation())::join)
                .hasMessageContaining("belongs to cluster 'ours'");
        followerFolder.joinCluster("ours");
        assertThatThrownBy(dialReplication(new UUID(1, 1))::join).hasMessageContaining("another process answers");

        assertThat(accepted).isNotDone();
    }

    @Test
    void handshakeAgreesOnTheGreatestCommonVersion() {
        Hello.Builder newer = follower.identity()
                .helloTo(1)
                .setProbe(ControllerInfo.getDefaultInstance())
                .setMaxVersion(9);
        PeerDialer dialer = new PeerDialer(loop, follower);

        assertThat(dialer.ask(endpoint, newer.build()).join().getVersion()).isEqualTo(ClusterVersion.NEWEST.level());
        assertThat(dialer.ask(endpoint, newer.setMinVersion(8).build()).join().getRejection())
                .isEqualTo(Rejection.REJECTION_NO_COMMON_VERSION);
    }

    @Test
    void replicationIsRefusedToAReleaseBelowTheClusterVersion() throws IOException {
        followerFolder.joinCluster("ours");
        Hello.Builder older = follower.identity()
                .helloTo(1)
                .setMaxVersion(1)
                .setReplication(ReplicationStart.newBuilder()
                        .setLeaderIncarnation(Ids.encode(leader.identity().incarnation())));
        PeerDialer dialer = new PeerDialer(loop, follower);
        assertThat(dialer.ask(endpoint, older.build()).join().getRejection()).isEqualTo(Rejection.REJECTION_NONE);

        leader.identity().follow(ClusterVersion.V2);

        assertThat(dialer.ask(endpoint, older.build()).join().getRejection())
                .isEqualTo(Rejection.REJECTION_NO_COMMON_VERSION);
    }

    @Test
    void dialToAClosedPortCountsAsRefused() {
        listener.close();

        assertThatThrownBy(dialReplication(leader.identity().incarnation())::join)
                .cause()
                .matches(new PeerDialer(loop, follower)::wasRefused);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"474554202f20485454502f312e31", "7fffffff", "ffffffff", "00010000", "00000003ffffff", "00000000"
            })
    void garbageClosesTheConnectionAtOnce(String hex) throws IOException {
        try (Socket socket = new Socket(LOOPBACK, endpoint.port())) {
            // Less than the handshake's own deadline, which would close it too.
            socket.setSoTimeout(4000);

            socket.getOutputStream().write(ByteBufUtil.decodeHexDump(hex));

            assertThat(socket.getInputStream().read()).isEqualTo(-1);
        }
    }

    /** Speaks at once, so that its first bytes reach the follower together with the welcome. */
    private void greetAndEcho(Channel channel, int followerId, long followerNodeEpoch) {
        accepted.complete("node " + followerId + " at epoch " + followerNodeEpoch + ", " + stateOf(channel));
        channel.pipeline().addLast(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object bytes) {
                context.writeAndFlush(bytes);
            }
        });
        channel.writeAndFlush(ascii("first "));
    }

    private CompletableFuture<Channel> dialReplication(UUID incarnation) {
        NodeInfo node = new NodeInfo(
                1, 1, false, incarnation, Map.of(), endpoint, "", 0, true, NodeState.NORMAL, null, Capacity.UNKNOWN);
        return new PeerDialer(loop, follower).dialReplication(replicationLoop, node, 7);
    }

    private String stateOf(Channel channel) {
        boolean onDataLoop =
                replicationLoop.inEventLoop() && channel.eventLoop().inEventLoop();
        return "on the data loop: " + onDataLoop + ", handlers: "
                + channel.pipeline().toMap().keySet();
    }

    private static ByteBuf ascii(String text) {
        return Unpooled.copiedBuffer(text, StandardCharsets.US_ASCII);
    }
}
