package io.tideline.broker.tls;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslHandler;
import io.tideline.broker.network.Transport;
import io.tideline.certificates.CertificateAuthority;
import io.tideline.metadata.quorum.QuorumTls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.StandardConstants;
import javax.net.ssl.TrustManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every connection goes to loopback, whatever name its TLS is given. */
class UnderscoredHostTest {
    private static final CertificateAuthority OURS = CertificateAuthority.generate();

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "kafka_1,      kafka_1,             true",
        "kafka_1,      KAFKA_1.,            true",
        "*.shop_net.a, kafka.shop_net.a,    true",
        "kafka_1,      kafka_2,             false",
        "kafka-1,      kafka_1,             false",
        "kafka_1,      kafka-1,             false",
        "*.shop.test,  a.kafka_1.shop.test, false",
        "*.test,       kafka_1.test,        false"
    })
    void certificateMustNameTheHostThatIsDialled(String named, String dialled, boolean accepted) throws Exception {
        try (TlsEndpoint node = open(OURS, named);
                Echo echo = serve(node)) {
            assertThat(echo.isAcceptedBy(node.newDialerHandler(Transport.ALLOCATOR, dialled, 1)))
                    .isEqualTo(accepted);
            assertThat(echo.isAcceptedBy(new SslHandler(dialAsRatisDoes(node, dialled))))
                    .isEqualTo(accepted);
        }
    }

    @Test
    void rightNameFromAnotherAuthorityIsRefused() throws Exception {
        try (TlsEndpoint ours = open(OURS, "kafka_1");
                TlsEndpoint foreign = open(CertificateAuthority.generate(), "kafka_1");
                Echo echo = serve(foreign)) {
            assertThat(echo.isAcceptedBy(ours.newDialerHandler(Transport.ALLOCATOR, "kafka_1", 1)))
                    .isFalse();
            assertThat(echo.isAcceptedBy(new SslHandler(dialAsRatisDoes(ours, "kafka_1"))))
                    .isFalse();
        }
    }

    /** The JDK never sends such a name, but librdkafka and browsers do. */
    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "needs the native library")
    void clientMayIndicateTheName() throws Exception {
        try (TlsEndpoint node = open(OURS, "kafka_1");
                Echo echo = serve(node)) {
            SSLEngine engine = dialAsRatisDoes(node, "kafka_1");
            SSLParameters parameters = engine.getSSLParameters();
            parameters.setServerNames(
                    List.of(new SNIServerName(StandardConstants.SNI_HOST_NAME, "kafka_1".getBytes(US_ASCII)) {}));
            engine.setSSLParameters(parameters);

            assertThat(echo.isAcceptedBy(new SslHandler(engine))).isTrue();
        }
    }

    private TlsEndpoint open(CertificateAuthority authority, String host) throws IOException {
        return TlsEndpoint.openBetweenNodes(authority
                .forNode(List.of(host), Duration.ofDays(365))
                .writeTo(Files.createTempDirectory(folder, "node"), "own"));
    }

    private static Echo serve(TlsEndpoint node) {
        return new Echo(() -> node.newServerHandler(Transport.ALLOCATOR, ClientAuth.REQUIRE));
    }

    private static SSLEngine dialAsRatisDoes(TlsEndpoint node, String host) throws GeneralSecurityException {
        QuorumTls tls = node.forQuorum();
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(new KeyManager[] {tls.keys()}, new TrustManager[] {tls.trust()}, null);
        SSLEngine engine = context.createSSLEngine(host, -1);
        engine.setUseClientMode(true);
        SSLParameters parameters = engine.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        engine.setSSLParameters(parameters);
        return engine;
    }
}
