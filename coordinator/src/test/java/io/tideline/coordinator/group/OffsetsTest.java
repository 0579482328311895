package io.tideline.coordinator.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.log.fake.Batches;
import io.tideline.log.replication.Leader;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.protocol.ErrorCode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What a commit promises, and for how long. */
class OffsetsTest {
    private static final long LONG_IDLE_MILLIS = 2 * CoordinatorNode.OFFSETS_RETENTION.toMillis();

    private final CoordinatorNode node = new CoordinatorNode();

    @Test
    void aCommitIsAcknowledgedAndShownOnlyOnceEveryReplicaHasIt() {
        node.commit(1);
        node.followerHangs = true;
        CompletableFuture<ErrorCode> commit = node.commit(2);
        assertThat(commit).isNotDone();
        assertThat(node.committed()).isOne();

        node.followerHangs = false;
        node.settle();

        assertThat(commit).isCompletedWithValue(ErrorCode.NONE);
        assertThat(node.committed()).isEqualTo(2);
    }

    @Test
    void aCommitThatTimesOutIsLeftOpenAndCountsWhenItLands() {
        node.followerHangs = true;
        CompletableFuture<ErrorCode> commit = node.commit(2);
        node.pass(5_000);
        assertThat(commit).isCompletedWithValue(ErrorCode.REQUEST_TIMED_OUT);

        node.followerHangs = false;
        node.settle();

        assertThat(node.committed()).isEqualTo(2);
    }

    @Test
    void aCommitWhoseCoordinatorIsDeposedIsLeftOpen() {
        node.followerHangs = true;
        CompletableFuture<ErrorCode> commit = node.commit(2);

        node.reelect();

        assertThat(commit).isCompletedWithValue(ErrorCode.REQUEST_TIMED_OUT);
    }

    @Test
    void aNewCoordinatorAnswersNothingUntilItKnowsTheTrueEnd() {
        node.commit(1);
        node.commit(2);
        node.followerHangs = true;
        node.restart();
        assertThat(node.leaderOf(InternalTopic.OFFSETS.topicName())
                        .log()
                        .state()
                        .highWatermark())
                .as("what it remembers")
                .isOne();
        assertThatThrownBy(node::committed).hasRootCauseMessage("COORDINATOR_LOAD_IN_PROGRESS");
        assertThat(node.groups.list()).isEmpty();

        node.followerHangs = false;
        node.settle();

        assertThat(node.committed()).isEqualTo(2);
    }

    @Test
    void aCoordinatorThatReachesNobodyStopsShowingOffsets() {
        node.commit(1);
        node.hasController = false;
        node.loseFollower();

        node.pass(3_500);

        assertThatThrownBy(node::committed).hasRootCauseMessage("NOT_COORDINATOR");
    }

    @Test
    void offsetsPastTheNodesMemoryAreRefusedWhileThoseThatExistGoOn() {
        node.commit(1);
        int groups = 0;
        do {
            node.groupId = "group " + groups++;
        } while (node.commit(1).getNow(null) == ErrorCode.NONE && groups < 1_000);

        assertThat(node.commit(1)).isCompletedWithValue(ErrorCode.COORDINATOR_NOT_AVAILABLE);
        node.groupId = "readers";
        assertThat(node.commit(2)).isCompletedWithValue(ErrorCode.NONE);
    }

    @Test
    void oversizedMetadataChangesNothing() {
        assertThat(node.commit("", -1, 1, "x".repeat(10))).isCompletedWithValue(ErrorCode.NONE);

        assertThat(node.commit("", -1, 2, "x".repeat(11))).isCompletedWithValue(ErrorCode.OFFSET_METADATA_TOO_LARGE);
        assertThat(node.committed()).isOne();
    }

    @Test
    void aTopicThatIsMadeAgainHasNoOffsetsEvenIfTheirDeletionWasLost() {
        node.commit(5);
        node.life.journal.hold();
        node.setPartitions("orders", 0);
        node.setPartitions("orders", 2);

        node.restart();

        assertThat(node.committed()).isEqualTo(-1);
    }

    @Test
    void deletingATopicWritesTombstonesForItsOffsets() {
        node.commit(5);

        node.setPartitions("orders", 0);

        List<String> entries = node.life.entries(
                node.leaderOf(InternalTopic.OFFSETS.topicName()).log());
        assertThat(entries).hasSize(2).last().asString().contains("orders").doesNotContain("=");
    }

    @Test
    void deletingAGroupTakesACommitThatIsStillOnItsWay() {
        node.followerHangs = true;
        node.commit(5);
        CompletableFuture<ErrorCode> deletion =
                node.ask((coordinator, reply) -> coordinator.delete(node.groupId, reply));
        node.followerHangs = false;
        node.settle();

        assertThat(deletion).isCompletedWithValue(ErrorCode.NONE);
        assertThat(node.describe().groupState()).isEqualTo("Dead");
        node.restart();
        assertThat(node.describe().groupState()).isEqualTo("Dead");
    }

    @Test
    void anIdleGroupsOffsetStaysUntilItsRecordIsDeleted() {
        writeOrdersAndDeleteBelow(1);
        node.commit(1);
        node.pass(LONG_IDLE_MILLIS);
        assertThat(node.committed()).isOne();

        writeOrdersAndDeleteBelow(2);
        node.pass(20_000);

        assertThat(node.committed()).isEqualTo(-1);
        assertThat(node.describe().groupState()).isEqualTo("Dead");
    }

    @Test
    void anOffsetWhoseRecordIsDeletedStaysUntilItsGroupHasLongBeenIdle() {
        TestMember member = new TestMember(node);
        TestMember.settle(node, member);
        member.commit(1);
        writeOrdersAndDeleteBelow(2);
        member.stayFor(LONG_IDLE_MILLIS);
        member.leave();
        node.restart();
        node.pass(CoordinatorNode.OFFSETS_RETENTION.toMillis() - 1_000);
        assertThat(node.committed()).isOne();

        node.pass(11_000);

        assertThat(node.committed()).isEqualTo(-1);
    }

    @Test
    void expiryDoesNotUndoACommitThatIsOnItsWay() {
        writeOrdersAndDeleteBelow(2);
        node.commit(1);
        node.followerHangs = true;
        node.commit(3);
        node.pass(LONG_IDLE_MILLIS);

        node.followerHangs = false;
        node.settle();

        assertThat(node.committed()).isEqualTo(3);
    }

    private void writeOrdersAndDeleteBelow(long offset) {
        Leader orders = node.leaderOf("orders");
        orders.append(Batches.of("first", "second", "third"), true);
        node.settle();
        orders.deleteBelow(offset, outcome -> {});
        node.settle();
    }
}
