package io.tideline.cli;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.broker.config.NodeConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands that follow {@code cluster init}. */
class ClusterUpkeepTest {
    @TempDir
    Path parent;

    private HostFolders cluster;

    @BeforeEach
    void found() {
        cluster = new HostFolders(parent.resolve("my cluster"));
        cluster.run("init --hosts a,b,c --alias log.test --port 7000 --out DIR");
    }

    @Test
    void addedHostsGetNewIdsAndTheClustersVotersAuthorityAndAdmin() throws Exception {
        cluster.run("add-host d --id 7 --dir DIR");
        Files.move(cluster.file("d"), parent.resolve("carried away"));
        cluster.run("add-host e --dir DIR");

        NodeConfig added = cluster.node("e");

        assertThat(added.nodeId()).isEqualTo(8);
        assertThat(added.advertisedPeerListener()).hasToString("e:7100");
        assertThat(added.voters()).isEqualTo(cluster.node("a").voters());
        assertThat(added.access().bootstrapCredentials())
                .isEqualTo(cluster.node("a").access().bootstrapCredentials());
        assertThat(cluster.namesOf("e")).containsExactly("2 e", "2 log.test");
        cluster.certificate("e/node.crt").verify(cluster.certificate("a/ca.crt").getPublicKey());
    }

    @Test
    void renewalReplacesAKeyAndACertificateAndNothingElse() throws Exception {
        Files.writeString(cluster.file("b/node.properties"), "broker.rack=west\n", APPEND);
        Map<String, String> before = cluster.contents();

        cluster.run("renew --hosts b --days 10 --dir DIR");

        Map<String, String> changed = cluster.contents();
        changed.entrySet().removeAll(before.entrySet());
        assertThat(changed).containsOnlyKeys("b/node.crt", "b/node.key");
        X509Certificate renewed = cluster.certificate("b/node.crt");
        renewed.verify(cluster.certificate("b/ca.crt").getPublicKey());
        assertThat(renewed.getNotAfter().toInstant())
                .isBetween(Instant.now().plus(Duration.ofDays(9)), Instant.now().plus(Duration.ofDays(10)));
        assertThat(cluster.namesOf("b")).containsExactly("2 b", "2 log.test");
        assertThat(Files.getPosixFilePermissions(cluster.file("b/node.key")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void renewalWritesAgainAFolderThatWasCarriedAway() throws IOException {
        Path carried = Files.move(cluster.file("c"), parent.resolve("carried away"));

        cluster.run("renew --dir DIR");

        assertThat(cluster.file("c/node.properties")).hasSameTextualContentAs(carried.resolve("node.properties"));
    }

    @Test
    void renewalThatFailsOnOneHostChangesNone() throws IOException {
        Files.move(cluster.file("c"), parent.resolve("carried away"));
        Files.writeString(cluster.file("c"), "in the way");

        assertRefusedWithoutATrace("in the way", "cluster", "renew");
    }

    @Test
    void clientsCertificateIsNotANodes() throws Exception {
        Run run = cluster.run("issue-client billing@shop --dir DIR");

        X509Certificate client = cluster.certificate("clients/billing@shop/client.crt");
        client.verify(cluster.certificate("a/ca.crt").getPublicKey());
        assertThat(client.getSubjectX500Principal().getName()).isEqualTo("CN=billing@shop");
        assertThat(client.getExtendedKeyUsage()).containsExactly("1.3.6.1.5.5.7.3.2");
        assertThat(cluster.properties("clients/billing@shop/client.properties"))
                .containsEntry("bootstrap.servers", "a:7001,b:7001,c:7001");
        assertThat(run.out()).contains("User:CN=billing@shop");
        assertThat(run.err()).contains("without --mutual-tls");
        assertRefusedWithoutATrace("never overwritten", "cluster", "issue-client", "billing@shop");
    }

    @ParameterizedTest
    @ValueSource(strings = {"x,OU=Tideline node", "x+OU=Tideline node", "#0c0178", "x\\", "../a", "..", "x\n", ""})
    void nameThatCouldShapeASubjectOrAPathIsRefused(String name) throws IOException {
        assertRefusedWithoutATrace("cannot name a client", "cluster", "issue-client", name);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            add-host B           | b has a node already
            add-host d --id 2    | d cannot be node 2
            add-host d --id=-1   | d cannot be node -1
            add-host 127.0.0.1   | only one is on loopback
            renew --hosts a,x    | no node on x: its hosts are a,b,c
            """)
    void badInputChangesNothing(String words, String explanation) throws IOException {
        assertRefusedWithoutATrace(explanation, ("cluster " + words).split(" ", -1));
    }

    @Test
    void keyOfAnotherAuthoritySignsNothing() throws IOException {
        HostFolders other = new HostFolders(parent.resolve("other"));
        other.run("init --hosts a --out DIR");
        Files.writeString(cluster.file("ca.key"), Files.readString(other.file("ca.key")));

        assertRefusedWithoutATrace("ca.key", "cluster", "renew");
    }

    @Test
    void damagedOrMissingFilesAreNamed() throws IOException {
        Files.writeString(cluster.file("cluster.properties"), "port=none\n", APPEND);
        assertRefusedWithoutATrace("cluster.properties", "cluster", "renew");

        Files.delete(cluster.file("ca.key"));
        assertRefusedWithoutATrace("has no ca.key", "cluster", "renew");
    }

    private void assertRefusedWithoutATrace(String explanation, String... words) throws IOException {
        Map<String, String> before = cluster.contents();

        Run run = Run.of(Stream.concat(Stream.of(words), Stream.of("--dir=" + cluster.path()))
                .toArray(String[]::new));

        assertThat(run.status()).isNotZero();
        assertThat(run.err()).hasLineCount(1).contains(explanation);
        assertThat(cluster.contents()).isEqualTo(before);
    }
}
