package io.tideline.broker.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tideline.certificates.CertificateAuthority;
import io.tideline.certificates.TlsFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Execution(ExecutionMode.CONCURRENT)
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class StoredDataTest {
    private static final Path RELEASED = Path.of("src/test/resources/released-folders");
    private static final String SUFFIX = ".zip.gz";

    @TempDir
    Path root;

    static List<Path> releasedFolders() throws IOException {
        try (Stream<Path> files = Files.list(RELEASED)) {
            return files.filter(file -> file.toString().endsWith(SUFFIX)).toList();
        }
    }

    @ParameterizedTest
    @MethodSource("releasedFolders")
    void folderOfAnEarlierReleaseOpensWhole(Path archive) throws Exception {
        Archive.unpack(archive, Nodes.folderOf(root, 1));

        try (Nodes nodes = new Nodes(root, 1, Map.of());
                Contents contents = new Contents(nodes)) {
            contents.assertWhole();
            assertThat(contents.isCompacted()).isTrue();
        }
    }

    @Test
    void backupOfAStoppedClusterIsRestoredAtOtherAddresses() throws Exception {
        TlsFiles tls = CertificateAuthority.generate()
                .forNode(List.of("127.0.0.1"), Duration.ofDays(9))
                .writeTo(root, "node");
        Map<String, String> peerTls = Map.of(
                "peer.ssl.certificate.location", tls.certificate().toString(),
                "peer.ssl.key.location", tls.key().toString(),
                "peer.ssl.ca.location", tls.authorities().toString());
        try (Nodes nodes = new Nodes(root.resolve("original"), 3, peerTls);
                Contents contents = new Contents(nodes)) {
            contents.writeFirstPart();
            contents.writeSecondPart();
        }

        try (Stream<Path> files = Files.walk(root.resolve("original"))) {
            for (Path file : files.filter(Archive::isNeeded).toList()) {
                Files.copy(
                        file,
                        root.resolve("restored")
                                .resolve(root.resolve("original").relativize(file)));
            }
        }

        try (Nodes nodes = new Nodes(root.resolve("restored"), 3, peerTls);
                Contents contents = new Contents(nodes)) {
            contents.assertWhole();
        }
    }

    /** See the README beside the folders. */
    @Test
    @EnabledIfSystemProperty(named = "release", matches = ".+")
    void writeTheFolderOfThisRelease() throws Exception {
        try (Nodes nodes = new Nodes(root, 1, Map.of());
                Contents contents = new Contents(nodes)) {
            contents.writeFirstPart();
            ConfigResource orders = new ConfigResource(ConfigResource.Type.TOPIC, "orders");
            for (int change = 0; !hasSnapshot(); change++) {
                ConfigEntry size = new ConfigEntry("segment.bytes", Integer.toString((1 + change % 2) << 24));
                contents.admin
                        .incrementalAlterConfigs(
                                Map.of(orders, List.of(new AlterConfigOp(size, AlterConfigOp.OpType.SET))))
                        .all()
                        .get();
            }
        }
        try (Nodes nodes = new Nodes(root, 1, Map.of());
                Contents contents = new Contents(nodes)) {
            contents.writeSecondPart();
            await().atMost(Duration.ofSeconds(30)).until(contents::isCompacted);
            nodes.kill();
        }

        Archive.pack(Nodes.folderOf(root, 1), RELEASED.resolve(System.getProperty("release") + SUFFIX));
    }

    private boolean hasSnapshot() throws IOException {
        try (Stream<Path> groups = Files.list(Nodes.folderOf(root, 1).resolve("quorum/ratis"))) {
            return groups.anyMatch(group -> group.resolve("sm").toFile().list().length > 0);
        }
    }
}
