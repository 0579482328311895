package io.tideline.integration.faults;

import static io.tideline.harness.process.Wait.waitFor;
import static java.util.function.Function.identity;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.history.RecordingReader;
import io.tideline.harness.history.RecordingWriter;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.testkit.TestCluster;
import io.tideline.testkit.TidelineTest;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Node;
import org.junit.jupiter.api.Test;

@Slow
@TidelineOnly("Kafka moves no replica without a plan")
class GrowAndShrinkIT {
    private static final String TOPIC = "orders";
    private static final int PARTITIONS = 15;

    private record Copy(int partition, int node) {}

    private final Set<Copy> everSeen = new HashSet<>();

    @Test
    @TidelineTest(nodes = 3)
    void newNodesGetTheirShareAndGiveItBackWithNoFailedWrite(TestCluster cluster) throws Exception {
        cluster.createTopic(TOPIC, PARTITIONS);
        String servers = cluster.bootstrapServers();
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", servers));
                RecordingWriter writer = new RecordingWriter(servers, TOPIC);
                RecordingReader reader = new RecordingReader(servers, TOPIC, PARTITIONS, writer.history())) {
            writer.writeSteadily(300);
            writer.awaitProgress(PARTITIONS);
            plan(cluster);

            cluster.addNode();
            cluster.addNode();

            awaitEvenShares(cluster, 5);
            assertThat(everSeen)
                    .as("the 45 first copies, and 9 for each new node")
                    .hasSize(45 + 2 * 9);
            List<List<Integer>> settled = plan(cluster);
            waitFor("nothing more to move")
                    .during(Duration.ofSeconds(2))
                    .failFast(() -> assertThat(plan(cluster)).isEqualTo(settled))
                    .until(() -> true);
            writer.awaitProgress(0);

            admin.unregisterBroker(4).all().get();
            admin.unregisterBroker(5).all().get();

            cluster.awaitDecommissioned(4);
            cluster.awaitDecommissioned(5);
            awaitEvenShares(cluster, 3);
            assertThat(admin.describeCluster().nodes().get())
                    .extracting(Node::id)
                    .containsExactlyInAnyOrder(1, 2, 3);
            writer.awaitProgress(0);
            writer.finish();
            reader.await(writer.sent());
            writer.readBack().assertIntact();
        }
    }

    private void awaitEvenShares(TestCluster cluster, int nodes) {
        waitFor("even shares on " + nodes + " nodes")
                .pollInterval(Duration.ofMillis(5))
                .untilAsserted(() -> {
                    List<List<Integer>> plan = plan(cluster);
                    assertEven(plan.stream().flatMap(List::stream), nodes, 3 * PARTITIONS / nodes);
                    assertEven(plan.stream().map(replicas -> replicas.get(0)), nodes, PARTITIONS / nodes);
                    for (int partition = 0; partition < PARTITIONS; partition++) {
                        assertThat(cluster.leaderOf(TOPIC, partition))
                                .isEqualTo(plan.get(partition).get(0));
                    }
                });
        cluster.awaitFullIsr(TOPIC);
    }

    private static void assertEven(Stream<Integer> holders, int nodes, long share) {
        assertThat(holders.collect(groupingBy(identity(), counting())))
                .hasSize(nodes)
                .allSatisfy((node, count) ->
                        assertThat(count).as("the share of node " + node).isEqualTo(share));
    }

    /** Each partition's replicas, which are also noted as seen. */
    private List<List<Integer>> plan(TestCluster cluster) {
        List<List<Integer>> plan = IntStream.range(0, PARTITIONS)
                .mapToObj(partition -> cluster.replicasOf(TOPIC, partition))
                .toList();
        for (int partition = 0; partition < PARTITIONS; partition++) {
            for (int node : plan.get(partition)) {
                everSeen.add(new Copy(partition, node));
            }
        }
        return plan;
    }
}
