package io.tideline.testkit;

import static io.tideline.testkit.Workload.TIMEOUT;
import static io.tideline.testkit.Workload.TOPIC;
import static io.tideline.testkit.Workload.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.history.Anomaly;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@TidelineTest
class NetworkFaultTest {
    @Test
    void leaderCutFromOnlyTheControllerIsReplaced(TestCluster cluster) {
        try (Workload workload = new Workload(cluster, 3)) {
            workload.write();
            int controller = cluster.controller();
            int leader = controller % 3 + 1;
            int partition = workload.ledBy(leader);

            cluster.cut(leader, controller);

            workload.write();
            cluster.awaitNewLeader(TOPIC, partition, leader);
            workload.write();
            workload.healAndCheck();
        }
    }

    @Test
    @TidelineTest(nodes = 4, voters = 1)
    void leaderCutFromItsFollowersButNotTheControllerIsReplaced(TestCluster cluster) {
        try (Workload workload = new Workload(cluster, 12)) {
            workload.write();
            int partition = IntStream.range(0, 12)
                    .filter(index -> !cluster.replicasOf(TOPIC, index).contains(1))
                    .findFirst()
                    .orElseThrow();
            int leader = cluster.leaderOf(TOPIC, partition);

            cluster.replicasOf(TOPIC, partition).stream()
                    .filter(follower -> follower != leader)
                    .forEach(follower -> cluster.cut(leader, follower));

            workload.write();
            assertThat(cluster.leaderOf(TOPIC, partition)).isNotEqualTo(leader);
            workload.healAndCheck();
        }
    }

    @Test
    void writesResumeAcrossOneWayCutBetweenFollowersOfTheController(TestCluster cluster) {
        try (Workload workload = new Workload(cluster, 3)) {
            workload.write();
            int from = cluster.controller() % 3 + 1;
            int to = from % 3 + 1;
            int partition = workload.ledBy(from);

            cluster.cutOneWay(from, to);

            workload.write();
            assertThat(cluster.isrOf(TOPIC, partition)).hasSize(2);
            workload.healAndCheck();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void isolatedControllerLosesOfficeAndLeadership(boolean fromClientsToo, TestCluster cluster) {
        try (Workload workload = new Workload(cluster, 3)) {
            workload.write();
            int victim = cluster.controller();
            int partition = workload.ledBy(victim);

            if (fromClientsToo) {
                cluster.isolate(victim);
            } else {
                cluster.isolateFromPeers(victim);
            }

            workload.write();
            assertThat(cluster.controller()).isNotEqualTo(victim);
            assertThat(cluster.leaderOf(TOPIC, partition)).isNotEqualTo(victim);
            workload.healAndCheck();
        }
    }

    @Test
    void leaderIsolatedFromClientsKeepsItsPlaceAndGetsNoWrites(TestCluster cluster) {
        try (Workload workload = new Workload(cluster, 1)) {
            workload.write();
            int leader = cluster.leaderOf(TOPIC, 0);

            cluster.isolateFromClients(leader);

            CompletableFuture<Long> held = workload.send(0);
            eventually(() -> assertThat(workload.retries()).isPositive());
            assertThat(cluster.contents(TOPIC)).hasSize(1);
            assertThat(cluster.leaderOf(TOPIC, 0)).isEqualTo(leader);
            cluster.heal(leader);
            assertThat(held).succeedsWithin(TIMEOUT);
            workload.healAndCheck();
        }
    }

    @Test
    @TidelineTest(nodes = 2)
    void delayLongerThanTheRequestTimeoutCausesRetriesAndNoDuplicate(TestCluster cluster) {
        try (Workload workload = new Workload(cluster, 1, Map.of("request.timeout.ms", 500))) {
            workload.write();
            for (Runnable fault : List.<Runnable>of(
                    () -> cluster.delay(1, 2, Duration.ofMillis(400)),
                    () -> cluster.delayClients(cluster.leaderOf(TOPIC, 0), Duration.ofMillis(400)))) {
                double retries = workload.retries();

                fault.run();

                workload.send(0);
                eventually(() -> assertThat(workload.retries()).isGreaterThan(retries));
                workload.healAndCheck();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @TidelineTest(nodes = 1)
    void droppedAcknowledgementGivesDuplicateOnlyWithoutIdempotence(boolean idempotent, TestCluster cluster) {
        try (Workload workload =
                new Workload(cluster, 1, Map.of("enable.idempotence", idempotent, "request.timeout.ms", 30_000))) {
            workload.write();

            CompletableFuture<Void> dropped = cluster.dropNextAcknowledgement(1);

            workload.write();
            assertThat(dropped).isCompleted();
            assertThat(workload.retries()).isPositive();
            assertThat(workload.verdict().anomalies())
                    .extracting(Anomaly::kind)
                    .isEqualTo(idempotent ? List.of() : List.of(Anomaly.Kind.DUPLICATED));
        }
    }
}
