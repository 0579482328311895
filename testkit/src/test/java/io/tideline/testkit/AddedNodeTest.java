package io.tideline.testkit;

import static io.tideline.testkit.Workload.TIMEOUT;
import static io.tideline.testkit.Workload.TOPIC;
import static io.tideline.testkit.Workload.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Node;
import org.junit.jupiter.api.Test;

class AddedNodeTest {
    @Test
    @TidelineTest(nodes = 1, settings = "broker.rack=a")
    void addedNodesHaveTheirSettingsAndSufferFaults(TestCluster cluster) throws Exception {
        assertThat(cluster.addNode()).isEqualTo(2);
        assertThat(cluster.addNode(Map.of("broker.rack", "b"))).isEqualTo(3);

        try (Admin admin = adminOf(cluster);
                Workload workload = new Workload(cluster, 3)) {
            assertThat(admin.describeCluster().nodes().get())
                    .extracting(Node::id, Node::rack)
                    .containsExactlyInAnyOrder(tuple(1, "a"), tuple(2, "a"), tuple(3, "b"));
            workload.write();
            int partition = workload.ledBy(3);

            cluster.isolate(3);

            eventually(() -> assertThat(cluster.isrOf(TOPIC, partition)).containsExactlyInAnyOrder(1, 2));
            workload.write();
            cluster.powerCut(3);
            cluster.restart(3);
            workload.healAndCheck();
        }
    }

    @Test
    @TidelineTest(nodes = 1)
    void decommissionedNodeEndsQuietlyAndReturnsOnlyWhenWiped(TestCluster cluster) {
        int node = cluster.addNode();
        try (Admin admin = adminOf(cluster)) {
            assertThat(admin.unregisterBroker(node).all()).succeedsWithin(TIMEOUT);
        }

        cluster.awaitDecommissioned(node);

        assertThat(cluster.isRunning(node)).isFalse();
        cluster.restart(node);
        cluster.awaitReady();
        assertThat(cluster.isRunning(node)).isFalse();

        cluster.wipe(node);
        cluster.restart(node);
        cluster.awaitReady();
        cluster.createTopic(TOPIC, 1);
        assertThat(cluster.replicasOf(TOPIC, 0)).containsExactlyInAnyOrder(1, node);
    }

    private static Admin adminOf(TestCluster cluster) {
        return Admin.create(Map.of("bootstrap.servers", cluster.address(1)));
    }
}
