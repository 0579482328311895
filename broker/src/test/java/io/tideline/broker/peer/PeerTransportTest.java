package io.tideline.broker.peer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.tideline.broker.folder.DataFolder;
import io.tideline.broker.machine.Machine;
import io.tideline.broker.network.Transport;
import io.tideline.broker.tls.Logged;
import io.tideline.broker.tls.TlsEndpoint;
import io.tideline.certificates.CertificateAuthority;
import io.tideline.certificates.TlsFiles;
import io.tideline.metadata.image.Capacity;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.NodeState;
import io.tideline.protocol.Endpoint;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** Alone, since it counts log lines about loopback, which every test dials from. */
@Isolated
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PeerTransportTest {
    private static final String HOST = "127.0.0.1";
    private static final CertificateAuthority OURS = CertificateAuthority.generate();
    private static final CertificateAuthority FOREIGN = CertificateAuthority.generate();

    private final CompletableFuture<Throwable> fatal = new CompletableFuture<>();
    private final ControlLoop loop = new ControlLoop(1, fatal::complete);
    private final EventLoopGroup replicationLoops = Transport.newLoops("test-replication", 1);
    private final EventLoop replicationLoop = replicationLoops.next();
    private final Logged log = new Logged(PeerTransport.class);
    private final List<AutoCloseable> opened = new ArrayList<>();
    private final byte[] records = new byte[8 << 20];

    @TempDir
    Path root;

    private NodeInfo leader;

    @AfterEach
    void stop() throws Exception {
        for (AutoCloseable one : opened) {
            one.close();
        }
        log.close();
        loop.close();
        replicationLoops.shutdownGracefully(0, 0, TimeUnit.SECONDS).syncUninterruptibly();
        assertThat(fatal).isNotDone();
    }

    @Test
    void bytesSentWithTheWelcomeArriveWhole() throws IOException {
        new Random(1).nextBytes(records);
        listen(filesOf(OURS, HOST));
        PeerDialer follower = new PeerDialer(loop, peer(2, filesOf(OURS, "elsewhere")));
        ByteArrayOutputStream received = new ByteArrayOutputStream();

        replicationLoop.execute(() -> dial(follower)
                .thenAccept(channel -> channel.pipeline().addLast(new SimpleChannelInboundHandler<ByteBuf>() {
                    @Override
                    protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
                        received.writeBytes(ByteBufUtil.getBytes(bytes));
                    }
                })));

        await().until(() -> received.size() == records.length);
        assertThat(received.toByteArray()).isEqualTo(records);
    }

    @Test
    void closingDoesNotWaitForAnEndThatHasStoppedReading() throws IOException {
        listen(filesOf(OURS, HOST));
        Channel channel =
                dial(new PeerDialer(loop, peer(2, filesOf(OURS, HOST)))).join();

        boolean open = replicationLoop
                .submit(() -> {
                    // The other end is on this loop, and so cannot read meanwhile.
                    channel.writeAndFlush(Unpooled.wrappedBuffer(records, records));
                    channel.close();
                    return channel.isOpen();
                })
                .syncUninterruptibly()
                .getNow();

        assertThat(open).isFalse();
    }

    @Test
    void dialerWithoutTls() throws IOException {
        assertMismatch(filesOf(OURS, HOST), "this node uses TLS", null, "the other end uses TLS");
    }

    @Test
    void listenerWithoutTls() throws IOException {
        assertMismatch(null, "the other end uses TLS", filesOf(OURS, HOST), "this node uses TLS");
    }

    @Test
    void listenerOfAForeignAuthority() throws IOException {
        assertMismatch(
                filesOf(FOREIGN, HOST), "the other end refuses", filesOf(OURS, HOST), "not from a trusted authority");
    }

    @Test
    void dialerOfAForeignAuthority() throws IOException {
        TlsFiles foreign = filesOf(FOREIGN, HOST);
        Files.writeString(foreign.authorities(), FOREIGN.certificate() + OURS.certificate());

        assertMismatch(filesOf(OURS, HOST), "not from a trusted authority", foreign, "the other end refuses");
    }

    @Test
    void listenerWithAnotherHostsCertificate() throws IOException {
        assertMismatch(
                filesOf(OURS, "127.0.0.2"),
                "the other end refuses",
                filesOf(OURS, HOST),
                "matching IP address 127.0.0.1");
    }

    private void assertMismatch(TlsFiles listener, String listenerSays, TlsFiles dialer, String dialerSays)
            throws IOException {
        listen(listener);
        PeerDialer follower = new PeerDialer(loop, peer(2, dialer));

        for (int attempt = 0; attempt < 3; attempt++) {
            assertThatThrownBy(dial(follower)::join)
                    .cause()
                    .isInstanceOf(IOException.class)
                    .matches(failure -> !follower.wasRefused(failure));
        }

        await().untilAsserted(() -> {
            assertThat(log.about("connection from " + HOST))
                    .singleElement()
                    .asString()
                    .contains(listenerSays);
            assertThat(log.about("connection to " + leader.peerEndpoint()))
                    .singleElement()
                    .asString()
                    .contains(dialerSays);
        });
    }

    private void listen(TlsFiles files) throws IOException {
        LocalPeer self = peer(1, files);
        Endpoint endpoint;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            endpoint = new Endpoint(HOST, free.getLocalPort());
        }
        PeerListener listener = new PeerListener(
                endpoint,
                loop,
                self,
                (hello, welcome, connection) -> connection.closeWith(welcome.build()),
                replicationLoop,
                (channel, follower, epoch) -> channel.writeAndFlush(Unpooled.wrappedBuffer(records)));
        opened.add(listener);
        listener.startAccepting();
        leader = new NodeInfo(
                1,
                1,
                false,
                self.identity().incarnation(),
                Map.of(),
                endpoint,
                "",
                0,
                true,
                NodeState.NORMAL,
                null,
                Capacity.UNKNOWN);
    }

    private CompletableFuture<Channel> dial(PeerDialer follower) {
        return follower.dialReplication(replicationLoop, leader, 7);
    }

    private LocalPeer peer(int id, TlsFiles files) throws IOException {
        DataFolder folder = DataFolder.open(root.resolve("data" + id), id);
        opened.add(folder);
        folder.joinCluster("ours");
        TlsEndpoint tls = files == null ? null : TlsEndpoint.openBetweenNodes(files);
        if (tls != null) {
            opened.add(tls);
        }
        return new LocalPeer(id, folder, tls, Machine.REAL);
    }

    private TlsFiles filesOf(CertificateAuthority authority, String host) throws IOException {
        return authority
                .forNode(List.of(host), Duration.ofDays(9))
                .writeTo(Files.createTempDirectory(root, "tls"), "node");
    }
}
