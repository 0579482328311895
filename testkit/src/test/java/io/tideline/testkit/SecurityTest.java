package io.tideline.testkit;

import static io.tideline.testkit.SecurityProtocol.SASL_PLAINTEXT;
import static io.tideline.testkit.SecurityProtocol.SASL_SSL;
import static io.tideline.testkit.Workload.TIMEOUT;
import static io.tideline.testkit.Workload.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.history.Entry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecurityTest {
    @ParameterizedTest
    @CsvSource({"SASL_SSL, User:billing", "SSL, User:CN=billing"})
    void userWritesOnceAnAclAllowsIt(SecurityProtocol protocol, String principal) throws Exception {
        try (TestCluster cluster = TestCluster.builder()
                        .nodes(1)
                        .security(protocol)
                        .users("billing")
                        .start();
                Admin admin = Admin.create(cluster.clientProperties())) {
            cluster.createTopic(TOPIC, 1);
            assertThatThrownBy(() -> send(cluster.clientProperties("billing"), "refused"))
                    .hasRootCauseInstanceOf(AuthorizationException.class);

            admin.createAcls(List.of(new AclBinding(
                            new ResourcePattern(ResourceType.TOPIC, TOPIC, PatternType.LITERAL),
                            new AccessControlEntry(principal, "*", AclOperation.WRITE, AclPermissionType.ALLOW))))
                    .all()
                    .get();
            send(cluster.clientProperties("billing"), "allowed");

            assertThat(cluster.contents(TOPIC)).extracting(Entry::value).containsExactly("allowed");
            assertThatThrownBy(() -> cluster.clientProperties("biling"))
                    .hasMessageContaining("no user 'biling'", "[admin, billing]");
            assertThatThrownBy(() -> cluster.dropNextAcknowledgement(1))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("use SASL_PLAINTEXT");
        }
    }

    @Test
    void keysAndPasswordsAreClosedToOthersAndGoWithTheCluster() throws IOException {
        Path folder;
        try (TestCluster cluster =
                TestCluster.builder().nodes(1).security(SecurityProtocol.SSL).start()) {
            folder = cluster.dataFolder(1).getParent();

            assertThat(cluster.clientFile()).hasParent(folder);
            assertThat(Path.of((String) cluster.clientProperties().get("ssl.keystore.location")))
                    .hasParent(folder)
                    .content()
                    .contains("PRIVATE KEY");
            if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
                assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder)))
                        .isEqualTo("rwx------");
            }
            assertThatThrownBy(() -> cluster.password("admin")).hasMessageContaining("no passwords");
        }

        assertThat(folder).doesNotExist();
    }

    @Test
    @Tag("slow")
    @TidelineTest(nodes = 1, security = SASL_SSL, users = "ops", settings = "super.users=User:ops")
    void kitGetsInAfterTheTestHasChangedTheAdminsPassword(TestCluster cluster) throws Exception {
        Map<String, Object> plain = cluster.clientProperties("ops");
        plain.put("sasl.mechanism", "PLAIN");
        plain.put(
                "sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required username=ops password=\"%s\";"
                        .formatted(cluster.password("ops")));
        try (Admin ops = Admin.create(plain)) {
            ops.alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(
                            "admin", new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096), "another")))
                    .all()
                    .get();
        }

        cluster.createTopic(TOPIC, 1);

        assertThat(cluster.contents(TOPIC)).isEmpty();
        assertThatThrownBy(() -> send(cluster.clientProperties(), "refused"))
                .hasRootCauseInstanceOf(SaslAuthenticationException.class);
    }

    @Test
    @Tag("slow")
    @TidelineTest(nodes = 1, security = SASL_PLAINTEXT)
    void acknowledgementIsDroppedAfterALogin(TestCluster cluster) {
        try (Workload workload = new Workload(cluster, 1)) {
            CompletableFuture<Void> dropped = cluster.dropNextAcknowledgement(1);

            workload.write();

            assertThat(dropped).succeedsWithin(TIMEOUT);
            assertThat(workload.retries()).isPositive();
            workload.verdict().assertIntact();
        }
    }

    @Test
    @Tag("slow")
    @TidelineTest(security = SASL_SSL, settings = "peer.security.protocol=SSL")
    void faultsAndQuestionsWorkUnderTls(TestCluster cluster) {
        try (Workload workload = new Workload(cluster, 1)) {
            workload.write();

            int first = cluster.leaderOf(TOPIC, 0);
            cluster.isolate(first);
            workload.write();
            assertThat(cluster.leaderOf(TOPIC, 0)).isNotEqualTo(first);
            workload.healAndCheck();

            cluster.powerCut(1, 2, 3);
            cluster.restart(1, 2, 3);
            cluster.awaitFullIsr(TOPIC);
            cluster.wipe(first);
            cluster.restart(first);
            workload.healAndCheck();

            cluster.createTopic("wide", 1, cluster.addNode(), Map.of());
            cluster.nodes().forEach(cluster::isolateFromClients);
            assertThat(cluster.contents(TOPIC)).hasSize(4);
        }
    }

    private static void send(Map<String, Object> client, String value) throws Exception {
        try (var producer = new KafkaProducer<>(client, new StringSerializer(), new StringSerializer())) {
            producer.send(new ProducerRecord<>(TOPIC, value)).get();
        }
    }
}
