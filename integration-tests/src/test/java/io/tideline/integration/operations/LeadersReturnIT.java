package io.tideline.integration.operations;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.history.RecordingWriter;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.testkit.TestCluster;
import io.tideline.testkit.TidelineTest;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@TidelineOnly("Kafka looks for leaderships to return every five minutes")
class LeadersReturnIT {
    @Test
    @TidelineTest(nodes = 3, voters = 1)
    void survivorLeadsEverythingUntilTheOthersAreBack(TestCluster cluster) {
        cluster.createTopic("orders", 3, 3, Map.of("min.insync.replicas", "1"));
        List<Integer> atFirst = leaders(cluster);
        assertThat(atFirst).containsExactlyInAnyOrder(1, 2, 3);
        try (RecordingWriter writer = new RecordingWriter(cluster.bootstrapServers(), "orders")) {
            writer.writeSteadily(100);
            writer.awaitProgress(10);

            cluster.stop(2, 3);

            assertThat(leaders(cluster)).containsExactly(1, 1, 1);
            writer.awaitProgress(10);

            cluster.restart(2, 3);

            waitFor("each node to lead its partition").until(() -> leaders(cluster), atFirst::equals);
            writer.awaitProgress(10);
            writer.finish();
            writer.readBack().assertIntact();
        }
    }

    private static List<Integer> leaders(TestCluster cluster) {
        return IntStream.range(0, 3)
                .mapToObj(index -> cluster.leaderOf("orders", index))
                .toList();
    }
}
