package io.tideline.testkit;

import static io.tideline.testkit.Workload.TIMEOUT;
import static io.tideline.testkit.Workload.TOPIC;
import static io.tideline.testkit.Workload.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@TidelineTest(settings = "log.scrub.interval.ms=100")
class DamageTest {
    @Test
    void scrubFindsDamagedSegmentAndPeerRepairsIt(TestCluster cluster) throws IOException {
        try (Workload workload = new Workload(cluster, 1)) {
            workload.write();
            int victim = cluster.controller() % 3 + 1;
            cluster.stop(victim);
            Path segment = find(cluster.dataFolder(victim), ".log");
            byte[] good = Files.readAllBytes(segment);

            cluster.corrupt(victim, Damage.segment(TOPIC, 0));

            assertThat(Files.readAllBytes(segment)).isNotEqualTo(good);
            cluster.restart(victim);
            eventually(() -> assertThat(Files.readAllBytes(segment)).startsWith(good));
            workload.healAndCheck();
        }
    }

    @Test
    @TidelineTest(nodes = 1)
    void readRebuildsDamagedIndex(TestCluster cluster) throws IOException {
        try (Workload workload = new Workload(cluster, 1)) {
            for (int i = 0; i < 8; i++) {
                assertThat(workload.send(0, "x".repeat(20_000))).succeedsWithin(TIMEOUT);
            }
            cluster.stop(1);
            Path index = find(cluster.dataFolder(1), ".index");
            byte[] good = Files.readAllBytes(index);

            cluster.corrupt(1, Damage.index(TOPIC, 0));

            assertThat(Files.readAllBytes(index)).isNotEqualTo(good);
            cluster.restart(1);
            assertThat(workload.consume(0)).hasSize(8);
            assertThat(index).hasBinaryContent(good);
            workload.healAndCheck();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"checkpoint", "journal"})
    void nodeThatCannotRecoverItsRecordsCopiesThem(String file, TestCluster cluster) throws IOException {
        try (Workload workload = new Workload(cluster, 1)) {
            workload.write();
            workload.write();
            int victim = cluster.controller() % 3 + 1;
            cluster.kill(victim);

            cluster.corrupt(victim, file.equals("journal") ? Damage.journal() : Damage.checkpoint());

            cluster.isolateFromPeers(victim);
            cluster.restart(victim);
            assertThat(cluster.dataFolder(victim).resolve("damaged/1").resolve(file))
                    .exists();
            workload.healAndCheck();
            cluster.stop(victim);
            assertThat(new String(Files.readAllBytes(find(cluster.dataFolder(victim), ".log")), UTF_8))
                    .contains("order 0", "order 1", "order 2");
        }
    }

    @Test
    void voterWithDamagedMetadataLogGetsNewSeat(TestCluster cluster) throws IOException {
        try (Workload workload = new Workload(cluster, 1)) {
            workload.write();
            int controller = cluster.controller();
            int victim = controller % 3 + 1;
            cluster.stop(victim);
            String diskId = diskIdOf(cluster, victim);

            cluster.corrupt(victim, Damage.metadataLog());

            cluster.restart(victim);
            cluster.awaitReady();
            assertThat(diskIdOf(cluster, victim)).isNotEqualTo(diskId);
            cluster.awaitFullIsr(TOPIC);
            cluster.kill(controller);
            workload.write();
            workload.verdict().assertIntact();
        }
    }

    private static String diskIdOf(TestCluster cluster, int node) throws IOException {
        return Files.readAllLines(cluster.dataFolder(node).resolve("node.properties")).stream()
                .filter(line -> line.startsWith("disk.id"))
                .findAny()
                .orElseThrow();
    }

    private static Path find(Path dataFolder, String suffix) throws IOException {
        try (Stream<Path> files = Files.walk(dataFolder.resolve("topics"))) {
            return files.filter(file -> file.toString().endsWith(suffix))
                    .findAny()
                    .orElseThrow();
        }
    }
}
