package io.tideline.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tideline.client.internal.config.ClientFileKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that were written for Kafka's Java client or for librdkafka. */
class ClientFileKeysTest extends OnFakeNodes {
    /** Those of Kafka's keys outside security that can ask for something which must not be left undone. */
    private static final Set<String> SAFETY_KEYS = Set.of(
            "auto.offset.reset",
            "bootstrap.controllers",
            "config.providers",
            "enable.auto.commit",
            "interceptor.classes",
            "partitioner.class",
            "partitioner.ignore.keys",
            "transaction.two.phase.commit.enable",
            "transactional.id");

    @TempDir
    Path folder;

    @Test
    void fileFromAHostedServiceConnects() throws IOException {
        TidelineBuilder builder = read("""
                # Required for the connection
                bootstrap.servers=%s
                security.protocol=PLAINTEXT
                client.dns.lookup=use_all_dns_ips

                # Recommended
                session.timeout.ms=45000
                acks=all
                """.formatted(first.address()));

        assertThat(builder.passedOverKeys()).containsExactly("client.dns.lookup", "session.timeout.ms", "acks");
        try (Tideline client = builder.connect()) {
            assertThat(client.admin().topics().list()).succeedsWithin(LIMIT);
        }
    }

    @Test
    void everyKeyOfKafkasClientsIsReadOrRefusedOrKnownToBeHarmless() throws IOException {
        List<String> keys = Stream.of(
                        ProducerConfig.configDef(), ConsumerConfig.configDef(), AdminClientConfig.configDef())
                .flatMap(definition -> definition.names().stream())
                .distinct()
                .toList();
        assertThat(keys).hasSizeGreaterThan(100);

        for (String key : keys) {
            if (ClientFileKeys.isRead(key)) {
                continue;
            }
            if (key.matches("(ssl|sasl|security)\\..*") || SAFETY_KEYS.contains(key)) {
                assertThat(catchThrowable(() -> read(key + "=hunter2")))
                        .as(key)
                        .hasMessageStartingWith("Cannot use " + key + " in ")
                        .hasMessageNotContaining("hunter2");
            } else {
                assertThat(ClientFileKeys.isKnown(key)).as(key).isTrue();
                assertThat(read(key + "=1").passedOverKeys()).containsExactly(key);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "socket.keepalive.enable=true",
                "log_level=7",
                "debug=broker,topic # for now",
                "group.id=\"billing\"",
                "schema.registry.url=https://registry.example",
                "enable.auto.commit=TRUE",
                "enable.auto.commit='true'",
                "auto.offset.reset=earliest",
                "interceptor.classes=",
                "partitioner=murmur2_random",
                "ssl.enabled.protocols=TLSv1.3, TLSv1.2",
                "linger.ms=5\nlinger.ms=10",
                "metric.reporters=a.First,\\\n  b.Second"
            })
    void harmlessLineIsNamedOnce(String lines) throws IOException {
        assertThat(read(lines).passedOverKeys()).containsExactly(lines.substring(0, lines.indexOf('=')));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            linger.msec=5                       | Did you mean 'linger.ms'?
            Bootstrap.Servers=a:1               | Did you mean 'bootstrap.servers'?
            spring.kafka.bootstrap.servers=a:1  | Did you mean 'bootstrap.servers'?
            my.producer.transactional.id=a      | Did you mean 'transactional.id'?
            enable.auto.commit=false            | manualCommit
            enable.auto.offset.store=false      | manualCommit
            auto.offset.reset=none              | offsetReset
            transactional.id=billing            | buildTransactional
            partitioner=consistent_random       | murmur2
            ssl.crl.location=revoked.pem        | concerns security
            ssl.enabled.protocols=TLSv1.3       | concerns security
            ssl.key.pem=a                       | concerns security
            vendor.payload.encryption=on        | concerns security
            """)
    void lineThatMattersIsRefused(String line, String explanation) {
        assertThatThrownBy(() -> read(line))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(explanation);
    }

    @Test
    void backslashAtTheEndOfAHarmlessLineHidesNoKey() throws IOException {
        TidelineBuilder builder = read("offset.store.path=C:\\offsets\\\nsecurity.protocol=SSL\nbootstrap.servers=a:1");

        assertThat(builder.connect().settings().tls()).isNotNull();
    }

    @Test
    void oneAttemptNamesEveryProblemAndNoneThatFollowsFromAnother() {
        Throwable refusal = catchThrowable(() -> read("""
                bootstrap.servers=nowhere
                security.protocol=SASL_SSL
                sasl.username=alice
                sasl.pasword=hunter2
                hunter2
                ssl.keystore.key=-----BEGIN PRIVATE KEY----- \\
                  hunter2== \\
                  -----END PRIVATE KEY-----
                linger.ms=5
                ssl.ca.location=missing.pem
                sasl.mechanism=GSSAPI
                """));

        assertThat(refusal.getMessage()).doesNotContain("hunter2");
        assertThat(refusal.getMessage().lines().map(line -> line.replaceFirst(".*, line (\\d+).*", "$1")))
                .containsExactlyInAnyOrder("1", "4", "5", "6", "10", "11");
    }

    @Test
    void misspeltProtocolIsNotBlamedOnTheLinesThatNeedIt() {
        assertThat(catchThrowable(() -> read("security.protcol=SASL_SSL\nsasl.username=a\nsasl.password=b"))
                        .getMessage())
                .hasLineCount(1);
    }

    @Test
    void fileOfAnotherKindGetsAShortAnswer() {
        assertThat(catchThrowable(() -> read("some prose\n".repeat(500))).getMessage())
                .hasLineCount(21)
                .endsWith("There are 480 more problems.");
    }

    private TidelineBuilder read(String text) throws IOException {
        return Tideline.builder(Files.writeString(folder.resolve("client.properties"), text));
    }
}
