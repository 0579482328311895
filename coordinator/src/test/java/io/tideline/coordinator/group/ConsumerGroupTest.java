package io.tideline.coordinator.group;

import static io.tideline.coordinator.group.TestConsumer.settle;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.ConsumerGroupDescribeResponse.DescribedGroup;
import io.tideline.protocol.message.ConsumerGroupHeartbeatRequest;
import io.tideline.protocol.message.ConsumerGroupHeartbeatResponse;
import io.tideline.protocol.message.LeaveGroupRequest.MemberIdentity;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** How partitions change hands in the consumer protocol. */
class ConsumerGroupTest {
    private static final long SESSION_MILLIS = CoordinatorNode.CONSUMER_SESSION.toMillis();

    private final CoordinatorNode node = new CoordinatorNode();
    private final TestConsumer ann = new TestConsumer(node, "ann");
    private final TestConsumer bob = new TestConsumer(node, "bob");

    @Test
    void aPartitionMovesOnlyOnceItsOwnerHasGivenItUp() {
        settle(ann);
        bob.beat();
        ann.beat();
        assertThat(ann.partitions()).containsExactly("orders-0");
        ann.beat();
        bob.beat();
        assertThat(bob.partitions()).isEmpty();
        assertThat(describe().groupState()).isEqualTo("Reconciling");
        assertThat(bob.intervalMillis).as("while it waits").isEqualTo(100);

        ann.obey();
        ann.beat();
        bob.beat();

        assertThat(bob.partitions()).containsExactly("orders-1");
        assertThat(bob.intervalMillis).isEqualTo(1_000);
        assertThat(describe().groupState()).isEqualTo("Stable");
        assertThat(node.lastRebalance().cause()).isEqualTo("MEMBER_JOINED");
    }

    @Test
    void aMemberThatKeepsAPartitionPastItsRebalanceTimeoutIsFenced() {
        settle(ann);
        bob.beat();
        ann.beat();
        passWith(TestConsumer.REBALANCE_MILLIS - 1_000, ann, bob);
        assertThat(bob.partitions()).isEmpty();

        node.pass(1_100);

        assertThat(ann.beat()).isEqualTo(ErrorCode.UNKNOWN_MEMBER_ID);
        assertThat(ann.commit(ann.epoch, 1)).isEqualTo(ErrorCode.UNKNOWN_MEMBER_ID);
        bob.beat();
        assertThat(bob.partitions()).hasSize(2);
        assertThat(node.lastRebalance().detail()).contains("'ann'", "did not give up");
    }

    @Test
    void aSilentMemberKeepsItsPartitionsForItsSession() {
        settle(ann, bob);
        passWith(SESSION_MILLIS - 1_000, bob);
        assertThat(bob.partitions()).hasSize(1);

        passWith(2_000, bob);

        assertThat(bob.partitions()).hasSize(2);
        assertThat(node.lastRebalance().cause()).isEqualTo("MEMBER_TIMED_OUT");
    }

    @Test
    void aMemberThatHasNotStartedOnAPartitionYetIsStillAskedForIt() {
        ann.beat();
        bob.beat();

        ann.receive(ann.ask(ann.request().topicPartitions(List.of())));
        ann.beat();
        bob.beat();
        assertThat(bob.partitions()).as("while Ann may be starting on it").isEmpty();

        passWith(TestConsumer.REBALANCE_MILLIS - 1_000, ann, bob);
        assertThat(bob.partitions()).as("however long she takes").isEmpty();

        ann.obey();
        ann.beat();
        bob.beat();
        assertThat(bob.partitions()).hasSize(1);
    }

    @Test
    void aMemberThatMissedTheNewsMayStillStartOnThePartition() {
        ann.beat();
        bob.beat();
        ann.ask(ann.request());

        ann.ask(ann.request());
        ann.obey();
        bob.beat();

        assertThat(ann.owned).hasSize(2);
        assertThat(bob.partitions()).isEmpty();
    }

    @Test
    void aMemberIsToldNothingUntilEveryReplicaHasIt() {
        node.followerHangs = true;
        CompletableFuture<ConsumerGroupHeartbeatResponse> joined = ann.send(ann.request());
        node.settle();
        assertThat(joined).isNotDone();
        assertThat(ann.beat()).as("asking again").isEqualTo(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);

        node.followerHangs = false;
        node.settle();

        ann.receive(joined.join());
        assertThat(ann.partitions()).hasSize(2);
    }

    @Test
    void whileTheLogTakesNoWritesMembersGoOnAndNobodyJoinsOrIsReplaced() {
        settle(ann, bob);
        node.setFollowerFull(true);

        assertThat(new TestConsumer(node, "cat").beat()).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);
        passWith(SESSION_MILLIS + 1_000, ann);
        assertThat(ann.partitions()).hasSize(1);

        node.setFollowerFull(false);
        passWith(1_000, ann);
        assertThat(ann.partitions()).hasSize(2);
    }

    @Test
    void aNewCoordinatorChangesNothingForASettledGroup() {
        node.setPartitions("orders", 7);
        bob.subscribe("ord.*");
        settle(bob);
        settle(ann, bob);
        DescribedGroup before = describe();
        node.pass(SESSION_MILLIS - 1_000);

        node.restart();
        node.pass(SESSION_MILLIS - 1_000);
        settle(ann, bob);

        assertThat(describe()).isEqualTo(before);
    }

    @Test
    void aNewCoordinatorStillWaitsForAPartitionThatIsBeingGivenUp() {
        settle(ann);
        bob.beat();
        ann.beat();

        node.restart();
        bob.beat();
        assertThat(bob.partitions()).isEmpty();

        settle(ann, bob);
        assertThat(bob.partitions()).containsExactly("orders-1");
    }

    @Test
    void aNewCoordinatorAsksAgainForWhatOnlyItsPredecessorHeard() {
        settle(ann);
        bob.beat();
        ann.beat();
        ann.obey();
        ann.subscribe("", "orders");
        ann.beat();
        node.reelect();

        assertThat(ann.beat()).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);
        passWith(TestConsumer.REBALANCE_MILLIS + 1_000, ann, bob);

        assertThat(bob.partitions()).containsExactly("orders-1");
    }

    @Test
    void aTargetThatANewCoordinatorChangesHasAnEpochOfItsOwn() {
        settle(ann);
        int alone = ann.epoch;
        bob.beat();

        node.restart();
        settle(ann, bob);

        assertThat(ann.epoch).isEqualTo(alone + 2);
        assertThat(node.lastRebalance().cause()).isEqualTo("MEMBER_JOINED");
    }

    @Test
    void aMemberThatMissesSeveralAnswersIsNotFenced() {
        settle(ann);
        for (int partitions = 3; partitions <= 5; partitions++) {
            node.setPartitions("orders", partitions);
            ann.ask(ann.request());
        }
        node.restart();

        assertThat(ann.beat()).isEqualTo(ErrorCode.NONE);
        assertThat(ann.partitions()).hasSize(5);
    }

    @Test
    void aHeartbeatThatHasBeenOvertakenFreesNothing() {
        settle(ann);
        ann.subscribe("", "orders");
        ConsumerGroupHeartbeatRequest.Builder delayed = ann.request();
        node.setPartitions("orders", 4);
        settle(ann);
        bob.beat();

        assertThat(ann.ask(delayed).errorCode()).isEqualTo(ErrorCode.FENCED_MEMBER_EPOCH.code());
        assertThat(ann.ask(ann.request().memberEpoch(99)).errorCode()).isEqualTo(ErrorCode.FENCED_MEMBER_EPOCH.code());

        bob.beat();
        assertThat(bob.partitions()).isEmpty();
    }

    @Test
    void anEarlierEpochIsGoodForAPartitionThatItsMemberHasKeptSince() {
        settle(ann);
        int alone = ann.epoch;
        bob.beat();
        ann.beat();
        assertThat(ann.commit(alone, 1, 10)).as("while giving it up").isEqualTo(ErrorCode.NONE);
        settle(ann, bob);
        assertThat(ann.commit(alone, 1, 11)).as("once it is Bob's").isEqualTo(ErrorCode.STALE_MEMBER_EPOCH);

        bob.leave();
        settle(ann);
        node.restart();

        assertThat(ann.commit(alone, 1, 12)).as("once it is back").isEqualTo(ErrorCode.STALE_MEMBER_EPOCH);
        assertThat(ann.commit(ann.epoch, 1, 13)).isEqualTo(ErrorCode.NONE);
        assertThat(ann.commit(alone, 0, 14)).isEqualTo(ErrorCode.NONE);
        assertThat(ann.commit(ann.epoch + 1, 0, 15)).isEqualTo(ErrorCode.STALE_MEMBER_EPOCH);
        assertThat(node.commit(16)).as("from outside").isCompletedWithValue(ErrorCode.UNKNOWN_MEMBER_ID);
        assertThat(node.committed()).isEqualTo(14);
    }

    @Test
    void anOffsetInADeletedTopicIsNotTakenForItsNamesake() {
        settle(ann);
        node.setPartitions("orders", 0);
        node.setPartitions("orders", 2);

        assertThat(ann.commit(ann.epoch, 500)).isEqualTo(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);

        settle(ann);
        assertThat(ann.commit(ann.epoch, 1)).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void aStaticMembersNextProcessGetsItsPartitionsWithNoRebalance() {
        ann.instanceId = "one";
        settle(ann, bob);
        TestConsumer next = new TestConsumer(node, "next");
        next.instanceId = "one";
        assertThat(next.beat()).isEqualTo(ErrorCode.UNRELEASED_INSTANCE_ID);

        ann.leave();
        node.restart();
        settle(bob);
        assertThat(bob.partitions()).hasSize(1);
        assertThat(ann.commit(ann.epoch, 1)).isEqualTo(ErrorCode.STALE_MEMBER_EPOCH);
        settle(next, bob);
        node.restart();

        assertThat(next.told).isEqualTo(ann.told);
        assertThat(describe().groupEpoch()).isEqualTo(ann.epoch);
        assertThat(describe().members()).hasSize(2);
        assertThat(ann.beat()).isEqualTo(ErrorCode.FENCED_INSTANCE_ID);
    }

    @Test
    void anOperatorRemovesAStaticMemberByItsInstanceId() {
        ann.instanceId = "one";
        settle(ann, bob);
        ann.leave();

        ErrorCode removal =
                node.now(coordinator -> coordinator.leave(node.groupId, new MemberIdentity("", "one", null)));

        assertThat(removal).isEqualTo(ErrorCode.NONE);
        settle(bob);
        assertThat(bob.partitions()).hasSize(2);
    }

    @Test
    void aRegexFollowsTopicsAsTheyAreCreatedGrownAndDeleted() {
        ann.subscribe("log-[a-z]+");
        settle(ann);
        node.setPartitions("log-a", 1);
        node.setPartitions("log-a1", 1);
        settle(ann);
        assertThat(ann.partitions()).containsExactly("log-a-0");
        assertThat(node.lastRebalance().detail()).isEqualTo("Topic 'log-a' was created.");

        node.setPartitions("log-a", 2);
        settle(ann);
        assertThat(ann.partitions()).containsExactly("log-a-0", "log-a-1");
        assertThat(node.lastRebalance().cause()).isEqualTo("PARTITIONS_ADDED");

        node.setPartitions("log-a", 0);
        settle(ann);
        assertThat(ann.told).isEmpty();
        assertThat(node.lastRebalance().detail()).isEqualTo("Topic 'log-a' was deleted.");
    }

    @Test
    void aRegexComesOnlyToTopicsThatAllItsMembersMayDescribe() {
        node.hiddenTopics.put("User:bob", "log-b");
        node.setPartitions("log-a", 2);
        node.setPartitions("log-b", 2);
        ann.subscribe("log-.");
        bob.subscribe("log-.");
        settle(ann);
        assertThat(ann.partitions()).hasSize(4);

        settle(ann, bob);
        node.restart();
        settle(ann, bob);
        assertThat(ann.partitions()).singleElement().asString().startsWith("log-a");
        assertThat(bob.partitions()).singleElement().asString().startsWith("log-a");

        node.hiddenTopics.clear();
        node.setPartitions("orders", 2);
        settle(ann, bob);
        assertThat(bob.partitions()).hasSize(2);
    }

    @Test
    void aRegexLosesATopicThatItMayNoLongerSeeToAMemberThatNamesIt() {
        bob.subscribe("ord.*");
        settle(ann, bob);
        assertThat(bob.partitions()).hasSize(1);

        node.hiddenTopics.put("User:bob", "orders");
        node.setPartitions("unrelated", 1);
        settle(ann, bob);

        assertThat(ann.partitions()).hasSize(2);
    }

    @Test
    void aNewCoordinatorTakesNothingAwayWhileItIsStillMatching() {
        for (int topic = 0; topic < 12; topic++) {
            node.setPartitions("x".repeat(240) + topic, 1);
        }
        ann.subscribe("x{0,300}[0-9]+");
        ann.beat();
        assertThat(describe().groupState()).isEqualTo("Assigning");
        passWith(1_000, ann);
        settle(ann);
        assertThat(ann.told).hasSize(12);

        node.restart();
        ann.beat();

        assertThat(ann.told).hasSize(12);
    }

    @Test
    void theAssignorIsTheOneThatMostMembersAskFor() {
        node.setPartitions("orders", 3);
        node.setPartitions("refunds", 3);
        ann.subscribe("", "orders", "refunds");
        bob.subscribe("", "orders", "refunds");
        settle(ann, bob);
        assertThat(bob.told).hasSize(3);

        ann.assignor = "range";
        ann.subscribe("", "orders", "refunds");
        settle(ann, bob);

        assertThat(bob.partitions()).containsExactly("orders-2", "refunds-2");
        assertThat(describe().assignorName()).isEqualTo("range");
    }

    private void passWith(long millis, TestConsumer... members) {
        for (long passed = 0; passed < millis; passed += 500) {
            node.pass(500);
            for (TestConsumer member : members) {
                assertThat(member.beat()).isEqualTo(ErrorCode.NONE);
            }
        }
    }

    private DescribedGroup describe() {
        return node.describeConsumers();
    }
}
