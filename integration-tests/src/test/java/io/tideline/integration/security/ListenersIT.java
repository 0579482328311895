package io.tideline.integration.security;

import static io.tideline.integration.fixture.SecuredNode.ADMIN;
import static io.tideline.integration.fixture.SecuredNode.PASSWORD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tideline.broker.config.ListenerSecurity;
import io.tideline.certificates.CertificateAuthority;
import io.tideline.harness.process.ChildProcess;
import io.tideline.harness.process.PortBlock;
import io.tideline.harness.process.Wait;
import io.tideline.harness.wire.WireConnection;
import io.tideline.integration.fixture.Prerequisites;
import io.tideline.integration.fixture.SecuredNode;
import io.tideline.integration.fixture.TidelineOnly;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Other people's clients on each kind of listener. */
@TidelineOnly("The node runs in this JVM")
class ListenersIT {
    @AutoClose
    private static final SecuredNode NODE = new SecuredNode();

    @ParameterizedTest
    @ValueSource(strings = {"SCRAM-SHA-256", "SCRAM-SHA-512", "PLAIN"})
    void onlyTheRightPasswordLogsIn(String mechanism) throws Exception {
        assertThat(portsSeenWith(NODE.login(mechanism, ADMIN, PASSWORD)))
                .containsExactly(NODE.port(ListenerSecurity.SASL_SSL));

        Throwable wrong = catchThrowable(() -> portsSeenWith(NODE.login(mechanism, ADMIN, "guess")))
                .getCause();
        Throwable unknown = catchThrowable(() -> portsSeenWith(NODE.login(mechanism, "nobody", PASSWORD)))
                .getCause();

        assertThat(wrong).isInstanceOf(SaslAuthenticationException.class).hasMessage(unknown.getMessage());
    }

    @Test
    void onlyACertificateOfTheAuthoritysGetsIn() throws Exception {
        assertThat(portsSeenWith(NODE.showing(NODE.authority().forClient(ADMIN, Duration.ofDays(1)))))
                .containsExactly(NODE.port(ListenerSecurity.SSL));

        assertThatThrownBy(() -> portsSeenWith(
                        NODE.showing(CertificateAuthority.generate().forClient(ADMIN, Duration.ofDays(1)))))
                .hasCauseInstanceOf(SslAuthenticationException.class);
        assertThatThrownBy(() -> portsSeenWith(NODE.kafkaClient(ListenerSecurity.SSL)))
                .hasCauseInstanceOf(SslAuthenticationException.class);
    }

    @Test
    void strangerCanUseNoApiButThoseOfTheLogin() {
        Set<ApiKeys> open = Set.of(ApiKeys.API_VERSIONS, ApiKeys.SASL_HANDSHAKE, ApiKeys.SASL_AUTHENTICATE);
        ApiVersionsResponseData served;
        try (WireConnection connection = stranger()) {
            served = connection.call(new ApiVersionsRequestData(), 0, ApiVersionsResponseData.class);
        }

        assertThat(served.apiKeys())
                .hasSizeGreaterThan(40)
                .filteredOn(api -> open.stream().noneMatch(key -> key.id == api.apiKey()))
                .allSatisfy(api -> {
                    try (WireConnection connection = stranger()) {
                        // The start of a long request, which a node that meant to serve it would wait for.
                        connection.sendBytes(ByteBuffer.allocate(8)
                                .putInt(1_000)
                                .putShort(api.apiKey())
                                .putShort(api.maxVersion())
                                .array());
                        assertThat(connection.staysSilentFor(Duration.ofSeconds(5)))
                                .isFalse();
                        assertThat(connection.isClosedByNode()).isTrue();
                    }
                });
    }

    @ParameterizedTest
    @CsvSource({"SASL_SSL,SCRAM-SHA-512", "SASL_SSL,PLAIN", "SASL_PLAINTEXT,SCRAM-SHA-256"})
    void kcatLogsIn(ListenerSecurity protocol, String mechanism) {
        Prerequisites.requireProgram("kcat");
        Path settings = NODE.workspace()
                .write(
                        "kcat.properties",
                        List.of(
                                "bootstrap.servers=" + NODE.address(protocol),
                                "security.protocol=" + protocol,
                                "ssl.ca.location=" + NODE.trusted(),
                                "sasl.mechanism=" + mechanism,
                                "sasl.username=" + ADMIN,
                                "sasl.password=" + PASSWORD));

        ChildProcess kcat = NODE.workspace().start("kcat", List.of("kcat", "-F", settings.toString(), "-L"));

        kcat.awaitSuccess(Wait.LIMIT);
        assertThat(kcat.output()).anyMatch(line -> line.contains("broker 1 at " + NODE.address(protocol)));
    }

    @Test
    void credentialsOfTheFileAreNotDescribed() throws Exception {
        ConfigResource node = new ConfigResource(ConfigResource.Type.BROKER, "1");
        try (Admin admin = Admin.create(NODE.login("PLAIN", ADMIN, PASSWORD))) {
            ConfigEntry secret = admin.describeConfigs(
                            List.of(node), new DescribeConfigsOptions().includeSynonyms(true))
                    .all()
                    .get()
                    .get(node)
                    .get("sasl.bootstrap.credentials");

            assertThat(secret.isSensitive()).isTrue();
            assertThat(secret.value()).isNull();
            assertThat(secret.synonyms()).isNotEmpty().allMatch(synonym -> synonym.value() == null);
        }
    }

    private static WireConnection stranger() {
        return new WireConnection(PortBlock.HOST, NODE.port(ListenerSecurity.SASL_PLAINTEXT));
    }

    private static List<Integer> portsSeenWith(Map<String, Object> settings) throws Exception {
        try (Admin admin = Admin.create(settings)) {
            return admin.describeCluster().nodes().get().stream()
                    .map(Node::port)
                    .toList();
        }
    }
}
