package io.tideline.log.replication;

import static io.tideline.log.fake.Batches.sequenced;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.RecordBatchBuilder;
import io.tideline.protocol.version.ClusterVersion;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Replicas lose their files of producers after the records of those producers have been deleted. */
class LostProducersTest {
    private static final int PRODUCERS = 2_500;

    private final TestCluster cluster = new TestCluster(1);
    private final TestNode a = cluster.a;
    private final TestNode b = cluster.b;
    private final TestNode c = cluster.c;

    @BeforeEach
    void writeAndDelete() {
        for (int id = 0; id < PRODUCERS; id++) {
            a.write(sequenced(id, 0, 0, "deleted"));
        }
        a.leader().deleteBelow(PRODUCERS, outcome -> {});
        cluster.pass(1_000);
    }

    @Test
    void leaderGetsThemBackFromAFollower() {
        loseFiles(a);
        cluster.pass(2_000);

        assertKnowsEveryRetry(a);
    }

    @Test
    void followerGetsThemBackThoughItsLeaderHasLostThemToo() {
        loseFiles(a, b);
        cluster.pass(3_000);
        cluster.elect(b);

        assertKnowsEveryRetry(b);
    }

    @Test
    void retryWaitsForTheReplicaThatHasThemThroughARestart() {
        cluster.kill(c);
        loseFiles(a, b);
        a.life.store.checkpoint(() -> {});
        cluster.pass(2_000);
        cluster.kill(a);
        cluster.start(a);
        cluster.elect(a);
        cluster.pass(2_000);
        assertThat(errorOf(sequenced(0, 0, 0, "deleted"))).isEqualTo(ErrorCode.NOT_ENOUGH_REPLICAS);

        cluster.start(c);
        cluster.pass(15_000);

        assertKnowsEveryRetry(a);
    }

    @Test
    void retryFailsOnceThatReplicaHasStayedAwayAndIsKnownAgainWhenItReturns() {
        cluster.kill(c);
        loseFiles(a, b);
        cluster.pass(45_000);
        assertThat(errorOf(sequenced(0, 0, 0, "deleted"))).isEqualTo(ErrorCode.UNKNOWN_SERVER_ERROR);

        cluster.start(c);
        cluster.pass(25_000);

        assertKnowsEveryRetry(a);
    }

    @Test
    void withNoCopyLeftOnlyWhatCannotBeARetryIsWritten() {
        loseFiles(a, b, c);
        cluster.pass(3_000);

        assertThat(errorOf(sequenced(0, 0, 0, "deleted"))).isEqualTo(ErrorCode.UNKNOWN_SERVER_ERROR);
        assertThat(errorOf(sequenced(0, 1, 0, "deleted")))
                .as("the retry, numbered anew")
                .isEqualTo(ErrorCode.UNKNOWN_SERVER_ERROR);
        assertThat(errorOf(later(1, 0, 1)))
                .as("a batch that might overtake another")
                .isEqualTo(ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertThat(errorOf(later(1, 1, 0))).as("that batch, numbered anew").isEqualTo(ErrorCode.NONE);
        assertThat(errorOf(sequenced(1, 1, 1, "next"))).as("the next after it").isEqualTo(ErrorCode.NONE);
        assertThat(errorOf(sequenced(PRODUCERS, 0, 0, "new")))
                .as("a new producer's")
                .isEqualTo(ErrorCode.NONE);
        assertThat(a.log().state().endOffset()).isEqualTo(PRODUCERS + 3);
    }

    @Test
    void nobodyIsAskedUntilTheUpgradeIsFinalized() {
        cluster.version = ClusterVersion.V1;
        loseFiles(a);
        cluster.pass(2_000);
        assertThat(errorOf(sequenced(0, 0, 0, "deleted"))).isEqualTo(ErrorCode.UNKNOWN_SERVER_ERROR);

        cluster.version = ClusterVersion.V2;
        cluster.pass(12_000);

        assertKnowsEveryRetry(a);
    }

    /** Each lookup that fails has one file given up. */
    private void loseFiles(TestNode... nodes) {
        for (TestNode node : nodes) {
            assertThat(node.disk.files(".producers")).isNotEmpty().allSatisfy(node.disk::lose);
        }
        for (int id = 0; id < PRODUCERS; id++) {
            for (TestNode node : nodes) {
                node.log().producers().prefetch(id);
                node.log().producers().onUsed(id);
            }
            cluster.settle();
        }
    }

    private void assertKnowsEveryRetry(TestNode leader) {
        for (int id = 0; id < PRODUCERS; id++) {
            leader.log().producers().prefetch(id);
            cluster.settle();
            assertThat(leader.write(sequenced(id, 0, 0, "deleted")).result)
                    .isEqualTo(new AppendResult.Appended(id, id + 1, 1_000));
        }
    }

    private ErrorCode errorOf(RecordBatch batch) {
        a.log().producers().prefetch(batch.producerId());
        cluster.settle();
        return a.write(batch).result instanceof AppendResult.Refused refused
                ? refused.refusal().error()
                : ErrorCode.NONE;
    }

    private static RecordBatch later(long producerId, int epoch, int sequence) {
        RecordBatchBuilder builder = new RecordBatchBuilder().producer(producerId, epoch, sequence);
        builder.add(1_001, null, new byte[1], List.of());
        return builder.build();
    }
}
