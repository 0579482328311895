package io.tideline.integration.operations;

import static io.tideline.harness.process.Wait.waitFor;

import io.tideline.harness.history.RecordingWriter;
import io.tideline.history.Entry;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.testkit.TestCluster;
import io.tideline.testkit.TidelineTest;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

@TidelineOnly("Kafka may lose an acks=1 record in a planned handover")
class RollingRestartIT {
    private static final Map<String, Object> LEADER_ONLY =
            Map.of("acks", "1", "enable.idempotence", false, "linger.ms", 0);

    @Test
    @TidelineTest(nodes = 3, voters = 3)
    void noWriteFailsAndNoRecordIsLostAtAnyAcks(TestCluster cluster) {
        cluster.createTopic("safe", 3);
        cluster.createTopic("fast", 3);
        try (RecordingWriter safe = new RecordingWriter(cluster.bootstrapServers(), "safe");
                RecordingWriter fast = new RecordingWriter(cluster.bootstrapServers(), "fast", LEADER_ONLY)) {
            // So that a leader always has records that it has acknowledged and its followers lack.
            cluster.delay(1, 2, Duration.ofMillis(10));
            cluster.delay(1, 3, Duration.ofMillis(10));
            cluster.delay(2, 3, Duration.ofMillis(10));
            safe.writeSteadily(200);
            fast.writeSteadily(500);

            for (int node : cluster.nodes()) {
                safe.awaitProgress(10);
                fast.awaitProgress(10);
                cluster.restart(node);
                cluster.awaitReady();
                cluster.awaitFullIsr("safe");
                cluster.awaitFullIsr("fast");
            }

            safe.awaitProgress(10);
            safe.finish();
            fast.finish();
            safe.readBack().assertIntact();
            // Without idempotence a retry may repeat or overtake a record, and the last ones have yet to commit.
            waitFor("every acknowledged record")
                    .until(
                            () -> cluster.contents("fast", ByteBuffer::wrap).stream()
                                    .map(Entry::value)
                                    .distinct()
                                    .count(),
                            count -> count == fast.sent());
        }
    }
}
