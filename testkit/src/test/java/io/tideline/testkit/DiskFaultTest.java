package io.tideline.testkit;

import static io.tideline.testkit.Workload.TIMEOUT;
import static io.tideline.testkit.Workload.TOPIC;
import static io.tideline.testkit.Workload.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@TidelineTest
class DiskFaultTest {
    @Test
    void fullDisksRefuseWritesAndNothingElse(TestCluster cluster) {
        try (Workload workload = new Workload(cluster, 1);
                Admin admin = Admin.create(Map.of("bootstrap.servers", cluster.bootstrapServers()))) {
            cluster.createTopic("old", 1);
            workload.write();

            cluster.fillDisk(1, 2, 3);

            double retries = workload.retries();
            CompletableFuture<Long> refused = workload.send(0);
            eventually(() -> assertThat(workload.retries()).isGreaterThan(retries));
            assertThat(admin.deleteTopics(List.of("old")).all()).succeedsWithin(TIMEOUT);
            cluster.restart(cluster.leaderOf(TOPIC, 0));
            cluster.awaitReady();
            assertThat(workload.consume(0)).containsExactly("order 0");
            assertThat(refused).isNotDone();

            cluster.heal();
            assertThat(refused).succeedsWithin(TIMEOUT);
            workload.healAndCheck();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void writesResumeWhileLeadersDiskHangs(boolean isController, TestCluster cluster) {
        try (Workload workload = new Workload(cluster, 3)) {
            workload.write();
            int victim = isController ? cluster.controller() : cluster.controller() % 3 + 1;
            int partition = workload.ledBy(victim);

            cluster.hangDisk(victim);

            workload.write();
            assertThat(cluster.leaderOf(TOPIC, partition)).isNotEqualTo(victim);
            assertThat(cluster.controller()).isNotEqualTo(victim);
            workload.healAndCheck();
        }
    }
}
