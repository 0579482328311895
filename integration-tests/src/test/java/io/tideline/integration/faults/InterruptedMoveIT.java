package io.tideline.integration.faults;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.history.RecordingWriter;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.testkit.TestCluster;
import io.tideline.testkit.TidelineTest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;

@Slow
@TidelineOnly("The test kit runs the nodes")
class InterruptedMoveIT {
    private static final String TOPIC = "orders";
    private static final TopicPartition PARTITION = new TopicPartition(TOPIC, 0);
    private static final String RATE = "leader.replication.throttled.rate";
    private static final int GIVER = 4;
    private static final int TAKER = 5;

    /** At this rate the backlog would take two minutes, so the move cannot end before the limit is lifted. */
    @Test
    @TidelineTest(nodes = 5, settings = RATE + "=100000")
    void throttledMoveOutlivesTheControllerAndTheNodesThatGiveAndTake(TestCluster cluster) throws Exception {
        List<Integer> target = List.of(TAKER, 1, 2);
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", cluster.bootstrapServers()))) {
            admin.createTopics(List.of(new NewTopic(TOPIC, Map.of(0, List.of(GIVER, 1, 2)))))
                    .all()
                    .get();
            try (RecordingWriter writer = new RecordingWriter(cluster.bootstrapServers(), TOPIC)) {
                writer.write(12_000);
                writer.writeSteadily(20);
                admin.alterPartitionReassignments(Map.of(PARTITION, Optional.of(new NewPartitionReassignment(target))))
                        .all()
                        .get();

                for (int victim : List.of(cluster.controller(), TAKER, GIVER)) {
                    cluster.kill(victim);
                    writer.awaitProgress(2);
                    cluster.restart(victim);
                    cluster.awaitReady();
                    waitFor("the old replicas, and no other, to be in sync")
                            .untilAsserted(
                                    () -> assertThat(cluster.isrOf(TOPIC, 0)).containsExactlyInAnyOrder(GIVER, 1, 2));
                    assertThat(admin.listPartitionReassignments()
                                    .reassignments()
                                    .get())
                            .hasEntrySatisfying(PARTITION, move -> {
                                assertThat(move.addingReplicas()).containsExactly(TAKER);
                                assertThat(move.removingReplicas()).containsExactly(GIVER);
                            });
                }
                liftLimit(admin);

                waitFor("the move to end").until(() -> cluster.replicasOf(TOPIC, 0), target::equals);
                waitFor("the new replica to lead").until(() -> cluster.leaderOf(TOPIC, 0) == TAKER);
                cluster.awaitFullIsr(TOPIC);
                writer.awaitProgress(0);
                writer.finish();
                writer.readBack().assertIntact();
            }
        }
    }

    private static void liftLimit(Admin admin) throws Exception {
        AlterConfigOp raise = new AlterConfigOp(new ConfigEntry(RATE, "100000000"), AlterConfigOp.OpType.SET);
        admin.incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.BROKER, ""), List.of(raise)))
                .all()
                .get();
    }
}
