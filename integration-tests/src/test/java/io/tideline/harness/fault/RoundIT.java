package io.tideline.harness.fault;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.cluster.TidelineDistribution;
import io.tideline.harness.process.Workspace;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.WorkspaceExtension;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The next test's cluster has the same ports, and a producer that is left over would create its topic there. */
@Slow
@TidelineOnly("It tests the harness")
@ExtendWith(WorkspaceExtension.class)
class RoundIT {
    @Test
    void noProducerOutlivesARoundWhoseTestHasTimedOut(Workspace workspace) {
        Cluster cluster = Cluster.start(
                new TidelineDistribution(),
                ClusterSpec.ofNodes(3)
                        .with("offsets.topic.num.partitions", 1)
                        .with("transaction.state.log.num.partitions", 1),
                workspace);
        List<Thread> others = producerThreads();

        try (Round round = new Round(cluster, "orders", new Random(1))) {
            round.addWorkloads();
            assertThat(producerThreads()).hasSizeGreaterThan(others.size());
            Thread.currentThread().interrupt();
        } finally {
            assertThat(Thread.interrupted()).isTrue();
            waitFor("the round's producers to end").until(RoundIT::producerThreads, others::containsAll);
        }
    }

    private static List<Thread> producerThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("kafka-producer-network-thread"))
                .toList();
    }
}
