package io.tideline.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class MisuseTest {
    @Test
    void badShapeOrSettingIsNamed() {
        assertRefused(() -> TestCluster.builder().nodes(0), "1 to 9 nodes");
        assertRefused(() -> TestCluster.builder().voters(2), "1, 3 or 5 voters");
        assertRefused(() -> TestCluster.builder().voters(5).start(), "5 voters among 3 nodes");
        assertRefused(() -> TestCluster.builder().setting("listeners", "x"), "sets 'listeners' itself");
        assertRefused(
                () -> TestCluster.builder().setting(4, "num.partitions", "2").start(), "node 4");
        assertRefused(() -> TestCluster.builder().setting("num.partition", "2").start(), "num.partitions");
        assertRefused(
                () -> TestCluster.builder().setting(2, "num.partitions", "many").start(), "many");
    }

    @Test
    void badUserOrSecuritySettingIsNamed() {
        assertRefused(() -> TestCluster.builder().users("billing").start(), "no users under PLAINTEXT");
        assertRefused(() -> TestCluster.builder().users("a\" b"), "Cannot name a user 'a\" b'");
        assertRefused(() -> TestCluster.builder().users(""), "Cannot name a user ''");
        assertRefused(() -> TestCluster.builder().users("ANONYMOUS"), "reserved");
        for (String name : List.of(
                "ssl.client.auth",
                "sasl.bootstrap.credentials",
                "listener.name.sasl_plaintext.sasl.enabled.mechanisms")) {
            assertRefused(
                    () -> TestCluster.builder()
                            .security(SecurityProtocol.SASL_PLAINTEXT)
                            .setting(name, "x")
                            .start(),
                    "sets '" + name + "' itself");
        }
    }

    @Test
    @TidelineTest(nodes = 1)
    void unknownNodeTopicOrPartitionIsNamed(TestCluster cluster) {
        cluster.createTopic("orders", 2);

        assertRefused(() -> cluster.kill(1, 2), "no node 2");
        assertRefused(() -> cluster.isolateFromPeers(0), "no node 0");
        assertRefused(cluster::stop, "at least one node");
        assertRefused(() -> cluster.cut(1, 1), "no link to itself");
        assertRefused(() -> cluster.delayClients(1, Duration.ofMillis(-1)), "from zero");
        assertRefused(() -> cluster.leaderOf("order", 0), "no topic 'order'");
        assertRefused(() -> cluster.isrOf("orders", 2), "no partition 2");
        assertRefused(() -> cluster.createTopic("orders", 1), "already exists");
        assertRefused(() -> cluster.createTopic("wide", 1, 2, Map.of()), "2 replicas");
        assertRefused(() -> cluster.createTopic("odd", 1, 1, Map.of("segment.bytes", "few")), "segment.bytes");
        assertRefused(() -> cluster.addNode(Map.of("node.id", "7")), "sets 'node.id' itself");
        assertRefused(() -> cluster.addNode(Map.of("num.partitions", "many")), "many");
        assertThat(cluster.nodes()).containsExactly(1);
        assertThat(cluster.isRunning(1)).isTrue();
    }

    @Test
    @TidelineTest(nodes = 1)
    void faultThatCannotApplySaysWhatToDo(TestCluster cluster) {
        assertUntimely(() -> cluster.clientProperties("admin"), "no users under PLAINTEXT");
        cluster.hangDisk(1);
        assertUntimely(() -> cluster.stop(1), "heal it first, or kill it");
        cluster.heal();
        cluster.stop(1);
        assertUntimely(() -> cluster.pause(1), "restart it first");
        assertUntimely(() -> cluster.corrupt(1, Damage.journal()), "a clean stop empties the journal");
        assertUntimely(() -> cluster.corrupt(1, Damage.segment("orders", 0)), "a segment of orders-0");
        cluster.close();
        assertUntimely(cluster::bootstrapServers, "closed");
        assertUntimely(cluster::clientFile, "closed");
        assertUntimely(cluster::controller, "closed");
        assertUntimely(() -> cluster.restart(1), "closed");
    }

    @Test
    @TidelineTest(nodes = 1)
    void nodeThatStopsByItselfFailsTheNextWait(TestCluster cluster) {
        cluster.stop(1);
        cluster.corrupt(1, Damage.metadataLog());

        cluster.restart(1);

        assertUntimely(cluster::controller, "Node 1 has stopped by itself");
        assertThat(cluster.isRunning(1)).isFalse();
    }

    @Test
    void waitThatRunsOutDescribesTheNodes() {
        try (ClusterResources resources =
                ClusterResources.layOut(List.of(Map.of()), 1, SecurityProtocol.PLAINTEXT, Set.of())) {
            ClusterObserver observer = new ClusterObserver(resources, Duration.ofMillis(1), () -> {});

            assertThatThrownBy(observer::awaitController)
                    .isInstanceOf(AssertionError.class)
                    .hasMessage("Waited 1 ms for a controller: node 1 is down.");
        }
    }

    private static void assertRefused(Runnable call, String words) {
        assertThatThrownBy(call::run)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(words);
    }

    private static void assertUntimely(Runnable call, String words) {
        assertThatThrownBy(call::run).isInstanceOf(IllegalStateException.class).hasMessageContaining(words);
    }
}
