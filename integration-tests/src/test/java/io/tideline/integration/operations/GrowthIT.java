package io.tideline.integration.operations;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.operations.Operator.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.history.RecordingWriter;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.testkit.TestCluster;
import io.tideline.testkit.TidelineTest;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

@TidelineOnly("Kafka moves nothing to a new broker")
class GrowthIT {
    private static final String OFFSETS = "__consumer_offsets";

    @Test
    @TidelineTest(nodes = 1, settings = "offsets.topic.num.partitions=3")
    void oneNodeGrowsToThreeWithItsRecordsAndOffsets(TestCluster cluster) {
        cluster.createTopic("orders", 3);
        cluster.createTopic("single", 3, 1, Map.of());
        Map<TopicPartition, OffsetAndMetadata> committed =
                Map.of(new TopicPartition("orders", 0), new OffsetAndMetadata(7));
        try (Operator operator = new Operator(cluster.bootstrapServers());
                RecordingWriter writer = new RecordingWriter(cluster.bootstrapServers(), "orders")) {
            writer.writeSteadily(100);
            result(operator.admin()
                    .alterConsumerGroupOffsets("readers", committed)
                    .all());

            cluster.addNode();
            cluster.addNode();

            for (String topic : List.of("orders", OFFSETS)) {
                waitFor(topic + " to be on every node and led by each").untilAsserted(() -> {
                    assertThat(List.of(0, 1, 2))
                            .allSatisfy(index ->
                                    assertThat(cluster.isrOf(topic, index)).hasSize(3))
                            .map(index -> cluster.leaderOf(topic, index))
                            .containsExactlyInAnyOrder(1, 2, 3);
                });
            }
            waitFor("the topic of one replica to be spread")
                    .untilAsserted(() -> assertThat(List.of(0, 1, 2))
                            .map(index -> cluster.replicasOf("single", index))
                            .containsExactlyInAnyOrder(List.of(1), List.of(2), List.of(3)));
            writer.awaitProgress(10);
            writer.finish();
            writer.readBack().assertIntact();
            assertThat(result(
                            operator.admin().listConsumerGroupOffsets("readers").partitionsToOffsetAndMetadata()))
                    .isEqualTo(committed);
        }
    }
}
