package io.tideline.log.replication;

import static io.tideline.log.fake.Batches.padded;
import static io.tideline.log.fake.Batches.sequenced;
import static io.tideline.log.replication.CommitOutcome.COMMITTED;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.log.fake.Batches;
import io.tideline.log.replication.TestNode.Write;
import io.tideline.protocol.ErrorCode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When a record is acknowledged, and what that promises. */
class CommitTest {
    private final TestCluster cluster = new TestCluster(1);
    private final TestNode a = cluster.a;
    private final TestNode b = cluster.b;
    private final TestNode c = cluster.c;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aCommitWaitsForTheSyncOfEveryInSyncReplica(int slowNode) {
        cluster.node(slowNode).life.journal.hold();
        Write write = a.write("first");
        assertThat(write.outcome).isNull();
        assertThat(a.highWatermark()).isZero();

        cluster.node(slowNode).life.journal.resume();
        cluster.settle();
        assertThat(write.outcome).isEqualTo(COMMITTED);
    }

    @Test
    void anAcknowledgedRecordSurvivesAPowerCutOnEveryNode() {
        assertThat(a.write("first").outcome).isEqualTo(COMMITTED);

        cluster.nodes.forEach(TestNode::losePower);
        cluster.nodes.forEach(cluster::start);
        assertThat(cluster.nodes).allSatisfy(node -> assertThat(node.values()).containsExactly("first"));
    }

    @Test
    void theLeaderSendsWithoutWaitingForItsOwnSync() {
        a.life.journal.hold();
        a.write("first");

        assertThat(b.log().durableEnd()).isEqualTo(1);
    }

    @Test
    void followersLearnTheLastHighWatermarkAndThenNoTimerIsLeft() {
        a.write("first");
        cluster.pass(300);

        assertThat(b.highWatermark()).isEqualTo(1);
        assertThat(cluster.nodes).allSatisfy(node -> assertThat(node.timers).isEmpty());
    }

    @Test
    void aLeaderLeftAloneAcknowledgesNothing() {
        cluster.kill(c);
        cluster.hold(a, b);
        Write waiting = a.write("under way");
        cluster.kill(b);

        assertThat(cluster.controller.isr()).containsExactly(1, 2);
        assertThat(waiting.outcome).isEqualTo(CommitOutcome.TOO_FEW_IN_SYNC);
        AppendResult.Refused refused = (AppendResult.Refused) a.write("refused").result;
        assertThat(refused.refusal().error()).isEqualTo(ErrorCode.NOT_ENOUGH_REPLICAS);

        a.leader().append(Batches.of("acks=1"), false);
        cluster.pass(10_000);
        assertThat(a.values()).containsExactly("under way", "acks=1");
        assertThat(a.highWatermark()).isZero();
    }

    @Test
    void aReplicaThatReturnsReplacesADeadMemberAndWritesResume() {
        cluster.kill(c);
        cluster.kill(b);
        cluster.start(c);

        assertThat(cluster.controller.isr()).containsExactly(1, 3);
        assertThat(a.write("first").outcome).isEqualTo(COMMITTED);
    }

    @Test
    void aWaiterEndsWithItsEpochAndIsNotAnsweredForAnotherRecordAtItsOffset() {
        cluster.hold(a, b);
        cluster.hold(a, c);
        Write deposed = a.write("lost");
        cluster.elect(b);
        assertThat(deposed.outcome).isEqualTo(CommitOutcome.LEADERSHIP_ENDED);

        cluster.resume(a, b);
        cluster.resume(a, c);
        assertThat(b.write("other").offset()).isEqualTo(deposed.offset());
        cluster.elect(a);

        assertThat(a.highWatermark()).isEqualTo(1);
        assertThat(a.values()).containsExactly("other");
        assertThat(deposed.outcome).isEqualTo(CommitOutcome.LEADERSHIP_ENDED);
    }

    @Test
    void aRetryToANewLeaderIsWrittenOnceAndWaitsForTheCommitToo() {
        a.write(sequenced(7, 0, 0, "first"));
        cluster.hold(a, c);
        a.write(sequenced(7, 0, 1, "second"));
        cluster.hold(b, c);
        cluster.kill(a);
        cluster.elect(b);

        Write retry = b.write(sequenced(7, 0, 1, "second"));
        assertThat(retry.offset()).isEqualTo(1);
        assertThat(retry.outcome).isNull();

        cluster.resume(b, c);
        assertThat(retry.outcome).isEqualTo(COMMITTED);
        assertThat(b.values()).containsExactly("first", "second");
    }

    @Test
    void aBatchThatWasCutOffIsWrittenAgainWhenItIsRetried() {
        a.write(sequenced(7, 0, 0, "first"));
        cluster.hold(a, b);
        cluster.hold(a, c);
        a.write(sequenced(7, 0, 1, "second"));
        cluster.elect(b);
        cluster.resume(a, b);
        cluster.resume(a, c);
        b.write("other");
        cluster.elect(a);

        assertThat(a.write(sequenced(7, 0, 1, "second")).offset()).isEqualTo(2);
        assertThat(a.values()).containsExactly("first", "other", "second");
    }

    @Test
    void aFollowerThatTakesNothingIsSentNoMoreThanItsWindowAndLaterCatchesUpFromDisk() {
        cluster.hold(c, a);
        a.write("unreported by C");
        cluster.controller.setIsr(1, 2);
        cluster.settle();
        for (int i = 0; i < 60; i++) {
            assertThat(a.write(padded("record " + i, 100_000)).outcome).isEqualTo(COMMITTED);
        }
        assertThat(c.log().state().endOffset()).isBetween(41L, 44L);
        assertThat(a.log().isInMemory(44)).isFalse();

        cluster.resume(c, a);
        assertThat(c.values()).isEqualTo(a.values());
    }
}
