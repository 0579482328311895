package io.tideline.broker.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.tideline.broker.peer.NameCache;
import io.tideline.certificates.CertificateAuthority;
import io.tideline.protocol.Endpoint;
import java.io.IOException;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.assertj.core.util.Throwables;

/** The story of {@link SecuredClusterTest}. It needs a JVM of its own, where names resolve through its hosts file alone. */
final class MovingHosts {
    private final Path root;
    private final Path hostsFile = Path.of(System.getProperty("jdk.net.hosts.file"));
    private final Map<String, String> addresses = new TreeMap<>();
    private final TestCluster cluster;

    private MovingHosts(Path root) {
        this.root = root;
        this.cluster = new TestCluster(root, 3);
    }

    public static void main(String[] args) {
        NameCache.shorten();
        int status = 1;
        try {
            new MovingHosts(Path.of(args[0])).tell();
            status = 0;
        } catch (IOException | RuntimeException | AssertionError failure) {
            System.out.println(Throwables.getStackTrace(failure));
        } finally {
            Runtime.getRuntime().halt(status);
        }
    }

    private void tell() throws IOException {
        cluster.binding = advertised -> new Endpoint(addresses.get(advertised.host()), advertised.port());
        for (int id = 1; id <= 3; id++) {
            cluster.name(id, nameOf("old", id));
            point(nameOf("old", id), "127.0.0.1" + id);
        }
        cluster.start(1, 2, 3);
        moveAFollower();
        cluster.stopAll();
        comeBackWithTlsUnderNewNames();
    }

    /** Its old address falls silent, as that of a lost machine does. Without TLS no handshake times out there. */
    private void moveAFollower() throws IOException {
        TestNode mover = cluster.followers().get(0);
        TestNode other = cluster.followers().get(1);
        Endpoint ratis = cluster.raftEndpoint(mover.id);
        cluster.stop(mover);
        try (ServerSocket silent = new ServerSocket(ratis.port(), 50, InetAddress.getByName(ratis.host()));
                Socket fromTheLeader = silent.accept()) {
            assertThat(fromTheLeader.getInputStream().read()).isNotNegative();
            point(ratis.host(), "127.0.0.20");
            cluster.start(mover.id);
            // The leader must hang up by itself, not only once it has lost its majority.
            fromTheLeader.setSoTimeout((int) TestCluster.TIMEOUT.toMillis());
            fromTheLeader.getInputStream().transferTo(OutputStream.nullOutputStream());
            cluster.stop(other);
            cluster.node(mover.id).create("needs-its-vote", 1);
        }
    }

    /** One of the names does not resolve until the others are up. */
    private void comeBackWithTlsUnderNewNames() throws IOException {
        CertificateAuthority authority = CertificateAuthority.generate();
        for (int id = 1; id <= 3; id++) {
            String host = nameOf("new", id);
            cluster.name(id, host);
            cluster.tls.put(
                    id, authority.forNode(List.of(host), Duration.ofDays(9)).writeTo(root, host));
        }
        point(nameOf("new", 1), "127.0.0.31");
        point(nameOf("new", 2), "127.0.0.32");
        cluster.start(1, 2);
        point(nameOf("new", 3), "127.0.0.33");
        cluster.start(3);
        // A voter restarts its Ratis server when it hears of another's new address.
        TestCluster.eventually()
                .ignoreExceptionsInstanceOf(ConnectException.class)
                .untilAsserted(() -> assertAnswersWithACertificate(cluster.raftEndpoint(1)));
        assertAnswersWithACertificate(cluster.peerEndpoint(1));

        cluster.stop(cluster.node(1));
        cluster.node(3).create("needs-the-late-vote", 1);
        assertThat(cluster.node(3).image().topic("needs-its-vote")).isPresent();
    }

    /** No majority can do without a name that has an underscore, which neither a URI nor the JDK's TLS takes. */
    private static String nameOf(String age, int nodeId) {
        return List.of(age + "-1.test", age + "_2", age + "_3.shop_default").get(nodeId - 1);
    }

    /** This client trusts none of the cluster's, so a handshake gets just that far. */
    private static void assertAnswersWithACertificate(Endpoint listener) throws IOException {
        try (SSLSocket socket =
                (SSLSocket) SSLSocketFactory.getDefault().createSocket(listener.host(), listener.port())) {
            assertThatIOException()
                    .isThrownBy(socket::startHandshake)
                    .isInstanceOf(SSLException.class)
                    .withMessageContaining("PKIX");
        }
    }

    private void point(String name, String address) throws IOException {
        addresses.put(name, address);
        String lines = addresses.entrySet().stream()
                .map(entry -> entry.getValue() + " " + entry.getKey() + "\n")
                .collect(Collectors.joining());
        Files.move(Files.writeString(root.resolve("hosts.new"), lines), hostsFile, StandardCopyOption.ATOMIC_MOVE);
    }
}
