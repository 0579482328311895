package io.tideline.integration.library;

import static io.tideline.broker.config.ListenerSecurity.PLAINTEXT;
import static io.tideline.broker.config.ListenerSecurity.SASL_PLAINTEXT;
import static io.tideline.broker.config.ListenerSecurity.SASL_SSL;
import static io.tideline.broker.config.ListenerSecurity.SSL;
import static io.tideline.integration.fixture.SecuredNode.ADMIN;
import static io.tideline.integration.fixture.SecuredNode.PASSWORD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.broker.config.ListenerSecurity;
import io.tideline.certificates.CertificateAuthority;
import io.tideline.certificates.TlsFiles;
import io.tideline.client.AuthenticationException;
import io.tideline.client.Mechanism;
import io.tideline.client.Tideline;
import io.tideline.client.TidelineBuilder;
import io.tideline.harness.process.Wait;
import io.tideline.integration.fixture.SecuredNode;
import io.tideline.integration.fixture.TidelineOnly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** No timeout passes within a test, so each refusal has come for its own reason. */
@TidelineOnly("Its node is Tideline's, in this JVM")
class AuthenticationIT {
    private static final Duration DAY = Duration.ofDays(1);

    @AutoClose
    private static SecuredNode node;

    @BeforeAll
    static void start() {
        node = new SecuredNode();
    }

    @ParameterizedTest
    @EnumSource
    void logsInOverTls(Mechanism mechanism) {
        assertGetsIn(encrypted(SASL_SSL).login(mechanism, ADMIN, PASSWORD));
        assertRefused(encrypted(SASL_SSL).login(mechanism, ADMIN, "guess"), "refuses the login of 'admin'");
    }

    @Test
    void showsACertificateThatAFileNamesBesideItself() throws IOException {
        Path folder = node.write(node.authority().forClient(ADMIN, DAY), "own client")
                .key()
                .getParent();
        String common = "bootstrap.servers=%s\nsecurity.protocol=SSL\n".formatted(node.address(SSL));
        Files.writeString(
                folder.resolve("both.pem"),
                Files.readString(folder.resolve("own client.key"))
                        + Files.readString(folder.resolve("own client.crt")));

        assertGetsIn(Tideline.builder(Files.writeString(
                folder.resolve("kcat.properties"),
                common + """
                ssl.certificate.location=own client.crt
                ssl.key.location=own client.key
                ssl.ca.pem=%s
                """.formatted(node.authority().certificate().replace("\n", "\\n")))));
        assertGetsIn(Tideline.builder(Files.writeString(folder.resolve("java.properties"), common + """
                ssl.truststore.type=PEM
                ssl.truststore.location=ca.crt
                ssl.keystore.type=PEM
                ssl.keystore.location=both.pem
                """)));
    }

    @Test
    void nodeIsRejectedForAnotherAuthorityOrAnotherName() {
        TlsFiles foreign = node.write(CertificateAuthority.generate().forClient(ADMIN, DAY), "foreign authority");

        assertRefused(to(SASL_SSL).tls(foreign.authorities()), "not among this client's authorities");
        assertRefused(to(SASL_SSL).tls(), "not among the JVM's authorities");
        assertRefused(
                encrypted(SASL_SSL).addresses("localhost:" + node.port(SASL_SSL)),
                "is for 127.0.0.1, and not for localhost");
    }

    @Test
    void missingOrForeignCertificateIsNamed() {
        TlsFiles foreign = node.write(CertificateAuthority.generate().forClient(ADMIN, DAY), "foreign");

        assertRefused(encrypted(SSL), "requires a certificate");
        assertRefused(
                encrypted(SSL).certificate(foreign.certificate(), foreign.key(), null),
                "rejects this client's certificate, which is for CN=admin");
    }

    @Test
    void keyOfAnotherCertificateIsRefusedBeforeAnythingIsDialled() {
        TlsFiles one = node.write(node.authority().forClient("one", DAY), "one");
        TlsFiles other = node.write(node.authority().forClient("other", DAY), "other");

        assertThatThrownBy(() -> encrypted(SSL).certificate(one.certificate(), other.key(), null))
                .hasMessageContaining("not the key of the certificate of CN=one");
    }

    @Test
    void tlsOrALoginOnOneSideAloneIsNamed() {
        assertRefused(encrypted(PLAINTEXT), "does not speak TLS");
        assertRefused(to(SASL_SSL), "speaks TLS on this port, and this client does not");
        assertRefused(to(SASL_PLAINTEXT), "security.protocol=SASL_PLAINTEXT");
        assertRefused(encrypted(SASL_SSL), "requires a login with SCRAM-SHA-256");
        assertRefused(to(PLAINTEXT).login(Mechanism.SCRAM_SHA_256, ADMIN, PASSWORD), "takes no login");
    }

    private static TidelineBuilder to(ListenerSecurity listener) {
        return Tideline.builder(node.address(listener));
    }

    private static TidelineBuilder encrypted(ListenerSecurity listener) {
        return to(listener).tls(node.trusted());
    }

    private static Tideline patient(TidelineBuilder options) {
        return options.connectTimeout(DAY).requestTimeout(DAY).connect();
    }

    private static void assertGetsIn(TidelineBuilder options) {
        try (Tideline client = patient(options)) {
            assertThat(client.admin().voters().describe()).succeedsWithin(Wait.LIMIT);
        }
    }

    private static void assertRefused(TidelineBuilder options, String reason) {
        try (Tideline client = patient(options)) {
            assertThat(WithLibrary.failureOf(client.admin().topics().list()))
                    .isInstanceOf(AuthenticationException.class)
                    .hasMessageContaining(reason)
                    .hasMessageNotContainingAny(PASSWORD, "guess");
        }
    }
}
