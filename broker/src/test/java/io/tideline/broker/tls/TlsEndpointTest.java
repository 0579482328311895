package io.tideline.broker.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.tideline.broker.network.Transport;
import io.tideline.certificates.CertificateAuthority;
import io.tideline.certificates.PemFile;
import io.tideline.certificates.TlsFiles;
import io.tideline.metadata.quorum.QuorumTls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.CONCURRENT)
class TlsEndpointTest {
    private static final Duration YEAR = Duration.ofDays(365);
    private static final CertificateAuthority OURS = CertificateAuthority.generate();
    private static final CertificateAuthority FOREIGN = CertificateAuthority.generate();

    @TempDir
    Path folder;

    private TlsFiles node;

    @BeforeEach
    void issueTheNodesFiles() throws IOException {
        node = nodeOf(OURS, "first", "node");
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void clientIsKnownByItsCertificateUntilItsAuthorityIsRemoved(String protocol) throws Exception {
        SSLContext alice =
                Echo.client(OURS.forClient("alice", YEAR).writeTo(folder.resolve("alice"), "own"), node.authorities());
        SSLContext nobody = Echo.client(null, node.authorities());
        try (TlsEndpoint tls = TlsEndpoint.open(node);
                Echo required = new Echo(() -> tls.newServerHandler(Transport.ALLOCATOR, ClientAuth.REQUIRE));
                Echo optional = new Echo(() -> tls.newServerHandler(Transport.ALLOCATOR, ClientAuth.OPTIONAL))) {
            assertThat(required.visit(alice, protocol).client()).isEqualTo("CN=alice");
            assertThat(required.visit(alice, protocol).client())
                    .as("with a session to resume")
                    .isEqualTo("CN=alice");
            assertThat(optional.visit(nobody, protocol).client()).isEqualTo("anonymous");
            assertThatIOException().isThrownBy(() -> required.visit(nobody, protocol));

            Files.writeString(node.authorities(), FOREIGN.certificate());
            reload(tls);

            assertThatIOException().isThrownBy(() -> required.visit(alice, protocol));
        }
    }

    @Test
    void ratisFollowsTheFilesAndResumesNoSessionOfARemovedAuthority() throws Exception {
        Path both = Files.writeString(folder.resolve("both"), OURS.certificate() + FOREIGN.certificate());
        SSLContext oldNode = Echo.client(nodeOf(OURS, "old", "old"), both);
        SSLContext newNode = Echo.client(nodeOf(FOREIGN, "new", "new"), both);
        try (TlsEndpoint tls = TlsEndpoint.openBetweenNodes(node);
                Echo echo = serveAsRatisDoes(tls.forQuorum())) {
            assertThat(echo.visit(oldNode, "TLSv1.3").server()).contains("CN=first");

            nodeOf(FOREIGN, "second", "node");
            reload(tls);

            assertThatIOException().isThrownBy(() -> echo.visit(oldNode, "TLSv1.3"));
            assertThat(echo.visit(newNode, "TLSv1.3").server()).contains("CN=second");
        }
    }

    @Test
    void onlyANodesCertificateIsAcceptedBetweenNodes() throws Exception {
        TlsFiles pretender = OURS.issue(
                        new X500NameBuilder()
                                .addRDN(BCStyle.CN, "x,OU=Tideline node")
                                .build(),
                        List.of("127.0.0.1"),
                        YEAR,
                        KeyPurposeId.id_kp_serverAuth,
                        KeyPurposeId.id_kp_clientAuth)
                .writeTo(folder.resolve("pretender"), "own");
        SSLContext client = Echo.client(pretender, node.authorities());
        try (TlsEndpoint tls = TlsEndpoint.openBetweenNodes(node);
                Echo peers = new Echo(() -> tls.newServerHandler(Transport.ALLOCATOR, ClientAuth.REQUIRE));
                Echo ratis = serveAsRatisDoes(tls.forQuorum())) {
            assertThat(peers.visit(Echo.client(node, node.authorities()), "TLSv1.3")
                            .client())
                    .contains("CN=first");
            assertThatIOException().isThrownBy(() -> peers.visit(client, "TLSv1.3"));
            assertThatIOException().isThrownBy(() -> ratis.visit(client, "TLSv1.3"));
            assertThatThrownBy(() -> tls.material()
                            .trust()
                            .checkServerTrusted(
                                    PemFile.read(pretender.certificate())
                                            .certificates()
                                            .toArray(X509Certificate[]::new),
                                    "UNKNOWN",
                                    (SSLEngine) null))
                    .hasMessageContaining("is not a node's");
        }
        assertThatThrownBy(() -> TlsEndpoint.openBetweenNodes(pretender))
                .hasMessageContaining("other nodes would refuse it");
    }

    @Test
    void swappedLinkIsNoticedUnasked() throws Exception {
        nodeOf(OURS, "second", "renewed");
        Path link = Files.createSymbolicLink(folder.resolve("live"), folder.resolve("node"));
        try (TlsEndpoint tls =
                        TlsEndpoint.open(new TlsFiles(link.resolve("own.crt"), link.resolve("own.key"), null, null));
                Echo echo = new Echo(() -> tls.newServerHandler(Transport.ALLOCATOR, ClientAuth.NONE))) {
            SSLContext client = Echo.client(null, node.authorities());
            assertThat(echo.visit(client, "TLSv1.3").server()).contains("CN=first");

            Files.move(
                    Files.createSymbolicLink(folder.resolve("next"), folder.resolve("renewed")),
                    link,
                    StandardCopyOption.ATOMIC_MOVE);

            await().atMost(Duration.ofSeconds(30))
                    .until(() -> echo.visit(client, "TLSv1.3").server().contains("CN=second"));
        }
    }

    @Test
    void halfOfAChangeKeepsTheOldMaterialAndIsLoggedOnceIfItLasts() throws IOException {
        Instant now = Instant.now();
        TlsReloader reloader = new TlsReloader(node, /* betweenNodes= */ false, now);
        CertificateAuthority.Issued renewed = OURS.forNode(List.of("second"), YEAR);
        try (Logged log = new Logged(TlsReloader.class)) {
            Files.writeString(node.certificate(), renewed.certificate());
            reloader.checkForChanges(now);
            assertThat(log.about(folder)).isEmpty();
            for (int look = 0; look < 3; look++) {
                reloader.checkForChanges(now);
            }
            assertThat(log.about(folder)).singleElement().asString().contains("does not match", "stays in use");
            assertThat(reloader.material().identity().toString()).contains("CN=first");

            Files.writeString(node.key(), renewed.key());
            reloader.checkForChanges(now);
            reloader.checkForChanges(now);

            assertThat(reloader.material().identity().toString()).contains("CN=second");
        }
    }

    @Test
    void expiryIsWarnedOfDailyInTheLastMonth() {
        Instant now = Instant.now();
        try (Logged log = new Logged(TlsReloader.class)) {
            TlsReloader reloader = new TlsReloader(node, /* betweenNodes= */ false, now);
            reloader.checkForChanges(now.plus(Duration.ofDays(330)));
            assertThat(log.about(folder)).isEmpty();

            reloader.checkForChanges(now.plus(Duration.ofDays(340)));
            reloader.checkForChanges(now.plus(Duration.ofDays(340).plusHours(23)));
            reloader.checkForChanges(now.plus(Duration.ofDays(342)));

            assertThat(log.about(folder)).hasSize(2).allMatch(line -> line.contains("renew it"));
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void nativeLibraryEncrypts() {
        try (TlsEndpoint tls = TlsEndpoint.open(node)) {
            assertThat(SslContexts.providerFor(tls.material().identity())).isEqualTo(SslProvider.OPENSSL);
        }
    }

    private TlsFiles nodeOf(CertificateAuthority authority, String name, String into) throws IOException {
        return authority.forNode(List.of(name), YEAR).writeTo(folder.resolve(into), "own");
    }

    private static void reload(TlsEndpoint tls) {
        tls.checkForChanges();
        tls.checkForChanges();
    }

    /** With one context for good. */
    private static Echo serveAsRatisDoes(QuorumTls tls) throws Exception {
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(new KeyManager[] {tls.keys()}, new TrustManager[] {tls.trust()}, null);
        return new Echo(() -> {
            SSLEngine engine = context.createSSLEngine();
            engine.setUseClientMode(false);
            engine.setNeedClientAuth(true);
            return new SslHandler(engine);
        });
    }
}
