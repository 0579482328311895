package io.tideline.testkit;

import static io.tideline.testkit.Workload.TIMEOUT;
import static io.tideline.testkit.Workload.TOPIC;
import static io.tideline.testkit.Workload.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.history.Anomaly;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@TidelineTest
class NodeFaultTest {
    @Test
    void killedControllerIsReplacedAndReturns(TestCluster cluster) {
        try (Workload workload = new Workload(cluster, 3)) {
            workload.write();
            int victim = cluster.controller();
            int partition = workload.ledBy(victim);

            cluster.kill(victim);

            assertThat(cluster.isRunning(victim)).isFalse();
            int port = Integer.parseInt(cluster.address(victim).replaceAll(".*:", ""));
            assertThatThrownBy(() -> new Socket(InetAddress.getLoopbackAddress(), port).close())
                    .isInstanceOf(ConnectException.class);
            assertThat(cluster.dataFolder(victim).resolve("topics")).doesNotExist();
            assertThat(cluster.awaitLeader(TOPIC, partition)).isNotEqualTo(victim);
            assertThat(cluster.controller()).isNotEqualTo(victim);
            workload.write();
            cluster.restart(victim);
            workload.healAndCheck();
        }
    }

    @Test
    void wholeClusterSurvivesPowerCut(TestCluster cluster) {
        try (Workload workload = new Workload(cluster, 3)) {
            workload.write();
            for (int i = 0; i < 300; i++) {
                workload.send(i % 3);
            }

            cluster.powerCut(1, 2, 3);

            assertThat(cluster.nodes()).noneMatch(cluster::isRunning);
            cluster.restart(1, 2, 3);
            workload.healAndCheck();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @TidelineTest(nodes = 1)
    void unsyncedRecordOutlivesKillButNotPowerCut(boolean powerCut, TestCluster cluster) {
        try (Workload workload = new Workload(cluster, 1, Map.of("acks", "1"))) {
            workload.write();
            eventually(() -> assertThat(cluster.contents(TOPIC)).hasSize(1));
            cluster.hangDisk(1);
            assertThat(workload.send(0)).succeedsWithin(TIMEOUT);
            eventually(() -> assertThat(startOfJournal(cluster)).contains("order 1"));

            if (powerCut) {
                cluster.powerCut(1);
            } else {
                cluster.kill(1);
            }

            cluster.restart(1);
            assertThat(workload.verdict().count(Anomaly.Kind.LOST)).isEqualTo(powerCut ? 1 : 0);
        }
    }

    @Test
    void writesResumeWhileControllerIsPaused(TestCluster cluster) {
        try (Workload workload = new Workload(cluster, 3)) {
            workload.write();
            int victim = cluster.controller();
            int partition = workload.ledBy(victim);

            cluster.pause(victim);

            workload.write();
            assertThat(cluster.leaderOf(TOPIC, partition)).isNotEqualTo(victim);
            assertThat(cluster.isRunning(victim)).isTrue();
            cluster.resume(victim);
            cluster.awaitFullIsr(TOPIC);
            workload.healAndCheck();
        }
    }

    @Test
    void wipedVoterRejoinsAndIsRebuilt(TestCluster cluster) {
        try (Workload workload = new Workload(cluster, 3)) {
            workload.write();

            cluster.wipe(1);

            assertThat(cluster.dataFolder(1)).doesNotExist();
            cluster.restart(1);
            cluster.awaitReady();
            cluster.awaitFullIsr(TOPIC);

            // Neither an election nor a write can do without node 1 from here on.
            cluster.kill(2);
            workload.write();
            cluster.createTopic("later", 1);
            workload.verdict().assertIntact();
        }
    }

    private static String startOfJournal(TestCluster cluster) throws IOException {
        try (var journal = Files.newInputStream(cluster.dataFolder(1).resolve("journal"))) {
            return new String(journal.readNBytes(64 << 10), UTF_8);
        }
    }
}
