package io.tideline.log.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.log.fake.Batches;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** C has missed 100 batches of about a kilobyte, and the limit lets about ten through in a second. */
class ReplicationThrottleTest {
    private static final String VALUE = "x".repeat(1_000);

    private final TestCluster cluster = new TestCluster(1, 60_000);
    private final TestNode a = cluster.a;
    private final TestNode c = cluster.c;

    @BeforeEach
    void fallBehind() {
        cluster.kill(c);
        IntStream.range(0, 100).forEach(unused -> a.write(VALUE));
        a.replicas.limitCatchUp(10L * Batches.of(VALUE).sizeInBytes());
        cluster.start(c);
    }

    @Test
    void aFollowerCatchesUpAtTheLimit() {
        cluster.pass(5_000);
        assertThat(c.log().state().endOffset()).isBetween(45L, 55L);

        cluster.pass(5_500);
        assertThat(cluster.controller.isr()).contains(3);
    }

    @Test
    void itCatchesUpWithAPartitionThatGrowsFasterThanTheLimit() {
        for (int tick = 0; tick < 110; tick++) {
            IntStream.range(0, 3)
                    .forEach(unused -> assertThat(a.write(VALUE).outcome).isEqualTo(CommitOutcome.COMMITTED));
            cluster.pass(100);
        }

        assertThat(cluster.controller.isr()).contains(3);
    }

    @Test
    void aNewLimitTakesEffectAtOnce() {
        a.replicas.limitCatchUp(1 << 30);
        cluster.pass(200);

        assertThat(cluster.controller.isr()).contains(3);
    }

    @Test
    void aFollowerThatWritesWaitForIsNotHeldBack() {
        a.replicas.limitCatchUp(1);
        cluster.kill(cluster.b);
        cluster.pass(200);

        assertThat(cluster.controller.isr()).containsExactly(1, 3);
    }
}
