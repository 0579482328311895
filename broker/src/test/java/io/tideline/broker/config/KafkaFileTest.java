package io.tideline.broker.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.netty.handler.ssl.ClientAuth;
import io.tideline.broker.startup.StartupException;
import io.tideline.certificates.TlsFiles;
import io.tideline.protocol.Endpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Files as they are found on Kafka's hosts, and what a node makes of their security. */
class KafkaFileTest {
    private static final Path FILE = Path.of("/etc/données/server.properties");

    private static final String SINGLE = """
  process.roles=broker,controller
  node.id=1
  controller.quorum.bootstrap.servers=localhost:9093
  listeners=PLAINTEXT://:9092,CONTROLLER://:9093
  inter.broker.listener.name=PLAINTEXT
  advertised.listeners=PLAINTEXT://localhost:9092,CONTROLLER://localhost:9093
  controller.listener.names=CONTROLLER
  listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL
  num.io.threads=8
  log.dirs=/var/lib/kafka
  share.coordinator.state.topic.min.isr=1
  transaction.state.log.min.isr=1
  """;

    private static final String SECURED = """
  process.roles=broker,controller
  broker.id=2
  log.dir=/var/lib/kafka
  controller.quorum.voters=1@a:9093,2@b:9093,3@c:9093
  controller.listener.names=CONTROLLER
  listeners=INSIDE://:9092,Outside://10.0.0.2:9094,CONTROLLER://:9093
  advertised.listeners=INSIDE://b:9092,OUTSIDE://b.example.com:443
  listener.security.protocol.map=INSIDE:SSL,OUTSIDE:SASL_SSL,CONTROLLER:SSL
  inter.broker.listener.name=INSIDE
  ssl.keystore.type=PEM
  ssl.keystore.location=node.pem
  ssl.key.password=hunter2
  ssl.truststore.type=PEM
  ssl.truststore.location=ca.pem
  ssl.client.auth=required
  listener.name.outside.ssl.keystore.location=public.pem
  listener.name.outside.sasl.enabled.mechanisms=SCRAM-SHA-512
  listener.name.controller.ssl.truststore.location=nodes.pem
  authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
  super.users=User:admin;User:CN=ops,O=Example
  """;

    @Test
    void singleNodeStaysOnLoopbackAndNamesWhatItIgnores() {
        NodeConfig config = NodeConfig.parse(SINGLE, FILE);

        assertThat(config.listeners()).extracting(Listener::bound).containsExactly(new Endpoint("127.0.0.1", 9092));
        assertThat(config.peerListener()).isEqualTo(new Endpoint("127.0.0.1", 9093));
        assertThat(config.voters()).isEqualTo(Map.of(1, new Endpoint("localhost", 9093)));
        assertThat(config.access().enforced()).isFalse();
        assertThat(config.ignoredKeys()).containsExactly("num.io.threads", "share.coordinator.state.topic.min.isr");
    }

    static Stream<String> securedAsSaved() {
        return Stream.of(SECURED, "\uFEFF" + SECURED.replace("\n", "  \r\n"), SECURED.replace(":", "\\:"));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("securedAsSaved")
    void eachListenerKeepsItsOwnProtection(String text) {
        NodeConfig config = NodeConfig.parse(text, FILE);

        assertThat(config.nodeId()).isEqualTo(2);
        assertThat(config.dataFolder()).isEqualTo(Path.of("/var/lib/kafka"));
        assertThat(config.listeners())
                .containsExactly(
                        new Listener(
                                "INSIDE",
                                new Endpoint("0.0.0.0", 9092),
                                new Endpoint("b", 9092),
                                tls("node.pem", "ca.pem"),
                                ClientAuth.REQUIRE,
                                List.of()),
                        new Listener(
                                "OUTSIDE",
                                new Endpoint("10.0.0.2", 9094),
                                new Endpoint("b.example.com", 443),
                                tls("public.pem", null),
                                ClientAuth.NONE,
                                List.of("SCRAM-SHA-512")));
        assertThat(config.peerListener()).isEqualTo(new Endpoint("0.0.0.0", 9093));
        assertThat(config.advertisedRaftListener()).isEqualTo(new Endpoint("b", 9292));
        assertThat(config.peerTls()).contains(tls("node.pem", "nodes.pem"));
        assertThat(config.access().superUsers()).containsOnly("User:admin", "User:CN=ops,O=Example");
        assertThat(config.description().settings().toString() + config.listeners())
                .doesNotContain("hunter2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
  process.roles=controller                           | every node stores partitions
  process.roles=broker                               | lists this node
  log.dirs=/a,/b                                     | one data folder
  broker.id=7                                        | already set
  controller.quorum.bootstrap.servers=a:9093,b:9093  | ID@HOST:PORT
            max.message.bytes=5000000                          | write 'message.max.bytes'
            security.protocol=SSL                              | no setting
            confluent.authorizer.access.rule.providers=RBAC    | concern security
            log.cleanup.policy=shred                           | drawn from compact, delete
  authorizer.class.name=com.example.Ranger           | no plug-ins
  inter.broker.listener.name=SASL_SSL                | peer.security.protocol=SSL
  ssl.keystore.location=node.jks                     | only PEM files
  ssl.keystore.password=hunter2                      | PEM files
  listener.name.plaintext.plain.sasl.jaas.config=hunter2 \\ | users are kept in the cluster
  listener.name.plaintxt.ssl.client.auth=required    | none of that name
  listener.name.plaintext.max.connections=5          | cannot differ
  sasl.enabled.mechanisms=GSSAPI                     | choose among
  sasl.bootstrap.credentials=admin:hunter2           | tideline user hash
  super.users=User:a,User:b                          | semicolons
            peer.ssl.ca.location=ca.pem                        | has no TLS
            listener.name.plaintext.ssl.client.auth=required   | has no TLS
            super.user=User:a                                  | write 'super.users'
  advertised.listeners=PLAINTEXT://example.com:9092  | allow.unauthenticated.network.access
  http.listener=0.0.0.0:9392                         | allow.unauthenticated.network.access
  raft.listener=0.0.0.0:9292                         | could pass for a node
  """)
    void whatWouldNotBeHonouredStopsTheStartWithItsReason(String line, String reason) {
        String key = line.substring(0, line.indexOf('=') + 1);
        String text = SINGLE.lines()
                .filter(other -> !other.startsWith(key))
                .collect(Collectors.joining("\n", "", "\n" + line));

        assertThatThrownBy(() -> NodeConfig.parse(text, FILE))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(reason)
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
  ssl.client.auth=required | ssl.client.auth=requested | anybody who reaches INSIDE
  CONTROLLER:SSL           | CONTROLLER:SASL_SSL       | by certificates
  CONTROLLER:SSL           | CONTROLLER:PLAINTEXT      | in the clear
  OUTSIDE:SASL_SSL         | OTHER:SASL_SSL            | OUTSIDE is not a protocol
  """)
    void weakerProtectionIsRefused(String part, String replacement, String reason) {
        assertThatThrownBy(() -> NodeConfig.parse(SECURED.replace(part, replacement), FILE))
                .hasMessageContaining(reason);
    }

    @Test
    void controllerListenerThatIsNamedAfterItsProtocolHasIt() {
        assertThatThrownBy(() -> NodeConfig.parse(
                        "controller.listener.names=SSL\nlisteners=PLAINTEXT://:9092,SSL://:9093", FILE))
                .hasMessageContaining("mutual TLS needs");
    }

    @Test
    void passwordsTravelInTheClearOnlyOnLoopbackOrATrustedNetwork() {
        String plain = "listeners=SASL_PLAINTEXT://:9092\nsasl.enabled.mechanisms=PLAIN\n";
        String remote = plain + "advertised.listeners=SASL_PLAINTEXT://a:9092\n";

        assertThat(NodeConfig.parse("listeners=SASL_PLAINTEXT://:9092", FILE)
                        .listeners()
                        .get(0)
                        .mechanisms())
                .containsExactly("SCRAM-SHA-256", "SCRAM-SHA-512");
        assertThat(NodeConfig.parse(plain, FILE).listeners().get(0).mechanisms())
                .containsExactly("PLAIN");
        assertThatThrownBy(() -> NodeConfig.parse(remote, FILE)).hasMessageContaining("in the clear");
        assertThat(NodeConfig.parse(remote + "allow.unauthenticated.network.access=true", FILE)
                        .listeners()
                        .get(0)
                        .mechanisms())
                .containsExactly("PLAIN");
    }

    @Test
    void clusterOfSeveralHostsAdvertisesTheMachinesName() {
        String text = """
                controller.quorum.voters=1@a:9093,2@b:9093,3@c:9093
                listeners=PLAINTEXT://:9092,LOCAL://127.0.0.1:9094
                advertised.listeners=PLAINTEXT://:9092,LOCAL://:9094
                listener.security.protocol.map=LOCAL:PLAINTEXT
                allow.unauthenticated.network.access=true
                """;

        assertThat(NodeConfig.parse(text, FILE, () -> "a.example.com").listeners())
                .map(listener -> listener.bound() + " as " + listener.advertised())
                .containsExactly("0.0.0.0:9092 as a.example.com:9092", "127.0.0.1:9094 as 127.0.0.1:9094");
        assertThatThrownBy(() -> NodeConfig.parse(text, FILE, () -> "localhost"))
                .hasMessageContaining("has no name");
    }

    @Test
    void variablesOfKafkasImagesAreNamedWithTheFormThatWorks() {
        NodeConfig config = NodeConfig.load(
                null,
                Map.of(
                        "KAFKA_NODE_ID",
                        "5",
                        "KAFKA_CFG_LOG_DIRS",
                        "/data",
                        "KAFKA_HEAP_OPTS",
                        "-Xmx1g",
                        "KAFKA_PORT",
                        "tcp://10.0.0.1:9092",
                        "KAFKA_NUM_PARTITIONS",
                        "2",
                        "TIDELINE_CFG_NUM_PARTITIONS",
                        "2"));

        assertThat(config.nodeId()).isOne();
        assertThat(config.notices())
                .singleElement()
                .asString()
                .endsWith("write KAFKA_CFG_LOG_DIRS as TIDELINE_CFG_LOG_DIRS, KAFKA_NODE_ID as TIDELINE_CFG_NODE_ID.");
    }

    @Test
    void valuesThatTheFirstReleasePassedOverKeepTheirMeaning() {
        NodeConfig config = NodeConfig.parse("""
                log.message.timestamp.type=createtime
                log.cleanup.policy=DELETE
                log.flush.interval.messages=10000 # rarely
                authorizer.class.name=
                """, FILE);

        assertThat(config.topicDefaults())
                .containsOnly(entry("message.timestamp.type", "CreateTime"), entry("cleanup.policy", "delete"));
        assertThat(config.access().enforced()).isFalse();
    }

    @Test
    void variablesOutweighTheFileAndOthersWithTheProductsNameAreLeftAlone(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("node.properties"), "node.id=2\nnum.partitions=3");

        NodeConfig config = NodeConfig.load(
                file,
                Map.of(
                        "TIDELINE_CFG_NODE_ID",
                        "5",
                        "TIDELINE_PORT",
                        "tcp://10.0.0.1:9092",
                        "TIDELINE_CFG_LISTENERS",
                        "SASL_PLAINTEXT://:9092",
                        "TIDELINE_CFG_LISTENER_NAME_SASL__PLAINTEXT_SASL_ENABLED_MECHANISMS",
                        "scram-sha-256"));

        assertThat(config.nodeId()).isEqualTo(5);
        assertThat(config.numPartitions()).isEqualTo(3);
        assertThat(config.listeners().get(0).mechanisms()).containsExactly("SCRAM-SHA-256");
        assertThatThrownBy(() -> NodeConfig.load(null, Map.of("TIDELINE_CFG_NODE_IDS", "5")))
                .hasMessageContainingAll("TIDELINE_CFG_NODE_IDS", "'node.id'");
    }

    private static TlsFiles tls(String own, String authorities) {
        return new TlsFiles(
                FILE.resolveSibling(own),
                FILE.resolveSibling(own),
                "hunter2",
                authorities == null ? null : FILE.resolveSibling(authorities));
    }
}
