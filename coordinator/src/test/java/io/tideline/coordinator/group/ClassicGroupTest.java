package io.tideline.coordinator.group;

import static io.tideline.coordinator.group.TestMember.REBALANCE_MILLIS;
import static io.tideline.coordinator.group.TestMember.SESSION_MILLIS;
import static io.tideline.coordinator.group.TestMember.settle;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.DescribeGroupsResponse.DescribedGroup;
import io.tideline.protocol.message.JoinGroupResponse;
import io.tideline.protocol.message.SyncGroupResponse;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rounds of joins, in time and across changes of coordinator. */
class ClassicGroupTest {
    private final CoordinatorNode node = new CoordinatorNode();
    private final TestMember first = new TestMember(node);
    private final TestMember second = new TestMember(node);

    @Test
    void aLoneMemberWaitsAQuarterOfASecond() {
        first.join();
        node.pass(200);
        assertThat(first.joined).isNotDone();

        node.pass(50);

        assertThat(first.joined.getNow(null).leader()).isEqualTo(first.id);
    }

    @Test
    void membersThatArriveOneAfterAnotherShareARoundForABoundedTime() {
        List<TestMember> crowd =
                Stream.generate(() -> new TestMember(node)).limit(40).toList();
        for (TestMember member : crowd) {
            member.join();
            node.pass(100);
        }

        assertThat(crowd).filteredOn(member -> member.generation == 1).hasSize(30);
    }

    @Test
    void theProtocolThatMostPreferIsChosenAmongThoseThatAllSpeak() {
        TestMember third = new TestMember(node);
        first.protocols = List.of("range", "sticky", "own");
        second.protocols = List.of("own", "sticky", "range");
        third.protocols = List.of("sticky", "range");

        settle(node, first, second, third);

        assertThat(node.describe().protocolData()).isEqualTo("sticky");
    }

    @Test
    void noMemberGetsItsShareBeforeTheAssignmentIsDurableOnEveryReplica() {
        first.join();
        second.join();
        node.pass(1_000);
        node.followerHangs = true;
        CompletableFuture<SyncGroupResponse> share = second.sync();
        first.sync(first, second);
        assertThat(share).isNotDone();

        node.followerHangs = false;
        node.settle();

        assertThat(share.getNow(null).assignment()).isEqualTo(TestMember.assignmentOf(1));
    }

    @Test
    void anAssignmentThatCannotBeStoredStartsAnotherRound() {
        first.join();
        node.pass(1_000);
        node.followerHangs = true;
        CompletableFuture<SyncGroupResponse> share = first.sync(first);

        node.pass(5_000);

        assertThat(share.getNow(null).errorCode()).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE.code());
        assertThat(node.lastRebalance().cause()).isEqualTo("ASSIGNMENT_NOT_STORED");
    }

    @Test
    void aSilentMemberIsExpelledAndItsCommitsAreRefused() {
        settle(node, first, second);
        first.stayFor(SESSION_MILLIS - 100);
        assertThat(first.heartbeat()).isEqualTo(ErrorCode.NONE);

        node.pass(200);

        assertThat(first.heartbeat()).isEqualTo(ErrorCode.REBALANCE_IN_PROGRESS);
        assertThat(node.lastRebalance().cause()).isEqualTo("MEMBER_TIMED_OUT");
        assertThat(node.lastRebalance().detail()).contains(second.id);
        assertThat(first.commit(5)).isEqualTo(ErrorCode.NONE);
        assertThat(second.commit(3)).isEqualTo(ErrorCode.UNKNOWN_MEMBER_ID);
        assertThat(node.committed()).isEqualTo(5);
    }

    @Test
    void aCommitFromAnEarlierGenerationOrBeforeTheAssignmentIsRefused() {
        settle(node, first);
        second.join();
        first.join();
        node.pass(1_000);
        assertThat(first.commit(1)).isEqualTo(ErrorCode.REBALANCE_IN_PROGRESS);
        first.sync(first, second);

        assertThat(node.commit(first.id, first.generation - 1, 2, ""))
                .isCompletedWithValue(ErrorCode.ILLEGAL_GENERATION);
        assertThat(node.commit(3)).isCompletedWithValue(ErrorCode.UNKNOWN_MEMBER_ID);
        assertThat(node.committed()).isEqualTo(-1);
    }

    @Test
    void aMemberThatOnlySendsHeartbeatsHoldsARoundUpForTheRebalanceTimeout() {
        settle(node, first);
        second.join();
        first.stayFor(REBALANCE_MILLIS - 100);
        assertThat(second.joined).isNotDone();

        node.pass(200);

        assertThat(second.joined.getNow(null).members()).hasSize(1);
        assertThat(first.heartbeat()).isEqualTo(ErrorCode.UNKNOWN_MEMBER_ID);
    }

    @Test
    void aLeaderThatNeverAssignsIsExpelled() {
        first.join();
        second.join();
        node.pass(1_000);
        CompletableFuture<SyncGroupResponse> share = second.sync();

        first.stayFor(REBALANCE_MILLIS);

        assertThat(share.getNow(null).errorCode()).isEqualTo(ErrorCode.REBALANCE_IN_PROGRESS.code());
        assertThat(first.heartbeat()).isEqualTo(ErrorCode.UNKNOWN_MEMBER_ID);
    }

    @Test
    void aLeaderHasTheRebalanceTimeoutToAssignThoughItsSessionIsLonger() {
        first.sessionMillis = 2 * REBALANCE_MILLIS;
        first.join();
        first.stayFor(REBALANCE_MILLIS);
        assertThat(first.heartbeat()).isEqualTo(ErrorCode.NONE);

        node.pass(300);

        assertThat(first.heartbeat()).isEqualTo(ErrorCode.UNKNOWN_MEMBER_ID);
    }

    @Test
    void aFollowerThatNeverAsksForItsShareIsExpelled() {
        first.sessionMillis = 2 * REBALANCE_MILLIS;
        first.join();
        second.join();
        node.pass(1_000);
        first.sync(first, second);
        second.stayFor(REBALANCE_MILLIS - 1_000);
        assertThat(second.heartbeat()).isEqualTo(ErrorCode.NONE);

        node.pass(1_000);

        assertThat(second.heartbeat()).isEqualTo(ErrorCode.UNKNOWN_MEMBER_ID);
        assertThat(first.heartbeat()).isEqualTo(ErrorCode.REBALANCE_IN_PROGRESS);
        assertThat(node.lastRebalance().detail()).contains(second.id, "did not ask for its assignment");
    }

    @Test
    void aGroupInWhichAllHaveSyncedHasNoDeadline() {
        first.sessionMillis = 2 * REBALANCE_MILLIS;
        settle(node, first, second);

        second.stayFor(REBALANCE_MILLIS + 1_000);

        assertThat(first.heartbeat()).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void aStaticMemberThatRestartsBeforeItsSyncCausesNoRound() {
        second.instanceId = "two";
        second.sessionMillis = 2 * REBALANCE_MILLIS;
        first.join();
        second.join();
        node.pass(1_000);
        first.sync(first, second);
        second.id = "";
        second.join();
        second.sync();

        first.stayFor(REBALANCE_MILLIS + 1_000);

        assertThat(first.heartbeat()).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void eachRoundIsPutDownToItsCause() {
        node.setPartitions("audit", 1);
        settle(node, first, second);
        assertThat(node.lastRebalance().cause()).isEqualTo("MEMBER_JOINED");

        second.topics = List.of("orders", "audit");
        settle(node, second, first);
        assertThat(node.lastRebalance().cause()).isEqualTo("SUBSCRIPTION_CHANGED");

        node.setPartitions("audit", 2);
        settle(node, first, second);
        assertThat(node.lastRebalance().detail()).isEqualTo("Topic 'audit' grew from 1 to 2 partitions.");

        node.setPartitions("unrelated", 3);
        settle(node, first, second);
        assertThat(node.lastRebalance().cause()).isEqualTo("MEMBER_REQUESTED");

        second.leave();
        settle(node, first);
        assertThat(node.lastRebalance().cause()).isEqualTo("MEMBER_LEFT");
    }

    @Test
    void theSecondRoundOfACooperativeRebalanceKeepsTheCauseOfTheFirst() {
        settle(node, first);
        first.owned = List.of(new org.apache.kafka.common.TopicPartition("orders", 1));
        settle(node, first, second);
        first.owned = List.of();

        settle(node, first, second);

        assertThat(node.lastRebalance().generation()).isEqualTo(3);
        assertThat(node.lastRebalance().cause()).isEqualTo("MEMBER_JOINED");
    }

    @Test
    void aNewCoordinatorCarriesOnWithNoRound() {
        first.protocols = List.of("range", "sticky");
        second.protocols = first.protocols;
        settle(node, first, second);
        DescribedGroup before = node.describe();
        node.pass(SESSION_MILLIS - 100);

        node.restart();
        node.pass(SESSION_MILLIS - 100);

        assertThat(node.describe()).isEqualTo(before);
        assertThat(second.commit(1)).isEqualTo(ErrorCode.NONE);
        assertThat(node.lastRebalance().cause()).isEqualTo("MEMBER_JOINED");
        TestMember newcomer = new TestMember(node);
        newcomer.protocols = List.of("sticky");
        assertThat(newcomer.join()).as("it waits, and is not refused").isNotDone();
    }

    @Test
    void thoseWhoWaitAreSentOnWhenTheLeadershipEnds() {
        first.join();

        node.reelect();

        assertThat(first.joined.getNow(null).errorCode()).isEqualTo(ErrorCode.NOT_COORDINATOR.code());
    }

    @Test
    void aCoordinatorsOwnPauseExpelsNobody() {
        settle(node, first);

        node.stall(10L * SESSION_MILLIS);
        node.pass(1_000);

        assertThat(first.heartbeat()).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void aPauseLeavesEvenTheShortestSessionTimeForItsNextHeartbeat() {
        first.sessionMillis = 1_000;
        settle(node, first);
        node.pass(300);

        node.stall(60_000);
        node.pass(300);

        assertThat(first.heartbeat()).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void aSessionEndsOnTimeThoughEveryTickIsLate() {
        settle(node, first);
        node.passUnderLoad(SESSION_MILLIS - 200, 200);
        assertThat(node.describe().members()).hasSize(1);

        node.passUnderLoad(400, 200);

        assertThat(node.describe().members()).isEmpty();
    }

    @Test
    void aRequestThatOvertakesALateTickGetsItsWholeTimeout() {
        settle(node, first);
        node.stall(200);
        first.heartbeat();

        node.pass(SESSION_MILLIS - 100);

        assertThat(node.describe().members()).hasSize(1);
    }

    @Test
    void aBusyCoordinatorThatReachesNobodyStopsAnsweringOnTime() {
        settle(node, first);
        node.hasController = false;
        node.loseFollower();

        node.passUnderLoad(3_000, 1_000);

        assertThatThrownBy(first::heartbeat).hasRootCauseMessage("NOT_COORDINATOR");
    }

    @Test
    void aCoordinatorThatReachesNobodyReassuresAndExpelsNobody() {
        settle(node, first);
        node.hasController = false;
        first.stayFor(5_000);
        CompletableFuture<JoinGroupResponse> parked = second.join();
        node.loseFollower();
        node.pass(3_500);
        assertThat(parked.getNow(null).errorCode()).isEqualTo(ErrorCode.NOT_COORDINATOR.code());
        assertThatThrownBy(first::heartbeat).hasRootCauseMessage("NOT_COORDINATOR");

        node.pass(3L * SESSION_MILLIS);
        node.hasController = true;

        assertThat(first.heartbeat()).isEqualTo(ErrorCode.REBALANCE_IN_PROGRESS);
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 9})
    void aStaticLeadersNewProcessTakesOverWithNoRoundAndFencesTheOld(int version) {
        first.instanceId = "one";
        settle(node, first, second);
        TestMember again = new TestMember(node);
        again.instanceId = "one";
        again.version = version;

        JoinGroupResponse joined = again.join().getNow(null);
        node.restart();

        assertThat(joined.skipAssignment()).isEqualTo(version == 9);
        assertThat(joined.leader()).isEqualTo(version == 9 ? again.id : first.id);
        assertThat(again.sync().getNow(null).assignment()).isEqualTo(TestMember.assignmentOf(0));
        assertThat(second.heartbeat()).isEqualTo(ErrorCode.NONE);
        assertThat(first.heartbeat()).isEqualTo(ErrorCode.FENCED_INSTANCE_ID);
    }

    @Test
    void aStaticMemberThatComesBackWithOtherTopicsStartsARound() {
        first.instanceId = "one";
        settle(node, first, second);
        first.id = "";
        first.topics = List.of("audit");

        first.join();

        assertThat(second.heartbeat()).isEqualTo(ErrorCode.REBALANCE_IN_PROGRESS);
    }

    @Test
    void aStaticMemberThatMissesARoundKeepsItsPlaceButCannotLead() {
        first.instanceId = "one";
        first.sessionMillis = 2 * REBALANCE_MILLIS;
        settle(node, first);
        second.join();

        node.pass(REBALANCE_MILLIS + 100);

        assertThat(second.joined.getNow(null).leader()).isEqualTo(second.id);
        assertThat(second.joined.getNow(null).members()).hasSize(2);
    }

    @Test
    void aStaticMemberThatMissedARoundIsExpelledAfterAnotherRebalanceTimeout() {
        first.instanceId = "one";
        first.sessionMillis = 2 * REBALANCE_MILLIS;
        settle(node, first);
        second.join();
        first.stayFor(REBALANCE_MILLIS + 100);
        second.sync(second, first);

        second.stayFor(REBALANCE_MILLIS);

        assertThat(node.lastRebalance().detail()).contains(first.id, "did not ask for its assignment");
    }

    @Test
    void aStaticMemberWhoseNewIdDiedWithTheCoordinatorIsNotFenced() {
        first.instanceId = "one";
        settle(node, first);
        first.id = "";
        first.topics = List.of("audit");
        first.join();

        node.restart();

        assertThat(first.joinError()).isEqualTo(ErrorCode.UNKNOWN_MEMBER_ID);
    }

    @Test
    void aStaticRestartUnderANewCoordinatorKeepsTheProtocol() {
        TestMember third = new TestMember(node);
        first.protocols = List.of("range", "sticky");
        second.protocols = List.of("sticky", "range");
        third.protocols = second.protocols;
        third.instanceId = "three";
        settle(node, first, second, third);
        node.restart();
        third.id = "";

        assertThat(third.joinError()).isEqualTo(ErrorCode.NONE);
        assertThat(first.heartbeat()).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void aMemberWhoseExpulsionCouldNotBeStoredCannotUndoALaterCommit() {
        settle(node, first);
        node.setFollowerFull(true);
        node.pass(SESSION_MILLIS + 100);
        node.setFollowerFull(false);
        assertThat(node.commit(7)).isCompletedWithValue(ErrorCode.NONE);

        node.restart();

        assertThat(first.commit(3)).isEqualTo(ErrorCode.UNKNOWN_MEMBER_ID);
    }

    @Test
    void allGroupsTogetherAreBoundedAndGiveTheirMemoryBack() {
        first.topics = List.of("x".repeat(30_000), "y".repeat(30_000));
        second.topics = first.topics;
        settle(node, first);
        node.groupId = "another";
        assertThat(second.joinError()).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);

        node.pass(SESSION_MILLIS + 100);

        assertThat(second.join()).as("it waits, and is not refused").isNotDone();
    }

    @Test
    void aRefusedJoinLeavesTheGroupAsItWas() {
        settle(node, first);
        DescribedGroup before = node.describe();

        assertRefused(member -> member.sessionMillis = 999, ErrorCode.INVALID_SESSION_TIMEOUT);
        assertRefused(member -> member.sessionMillis = 60_001, ErrorCode.INVALID_SESSION_TIMEOUT);
        assertRefused(member -> member.protocols = List.of("other"), ErrorCode.INCONSISTENT_GROUP_PROTOCOL);
        assertRefused(member -> member.protocols = List.of(), ErrorCode.INCONSISTENT_GROUP_PROTOCOL);
        assertRefused(member -> member.protocolType = "connect", ErrorCode.INCONSISTENT_GROUP_PROTOCOL);
        assertRefused(member -> member.id = "stranger", ErrorCode.UNKNOWN_MEMBER_ID);
        assertRefused(member -> member.version = 4, ErrorCode.MEMBER_ID_REQUIRED);
        assertRefused(
                member -> member.topics = Collections.nCopies(300, "x".repeat(30_000)),
                ErrorCode.GROUP_MAX_SIZE_REACHED);

        assertThat(node.describe()).isEqualTo(before);
    }

    @Test
    void aRefusedRequestMakesNoGroup() {
        assertRefused(member -> member.protocols = List.of(), ErrorCode.INCONSISTENT_GROUP_PROTOCOL);
        assertThat(node.commit("stranger", 3, 1, "")).isCompletedWithValue(ErrorCode.ILLEGAL_GENERATION);

        assertThat(node.groups.list()).contains(List.of());
    }

    @Test
    void aFullGroupTakesNoMore() {
        settle(node, Stream.generate(() -> new TestMember(node)).limit(50).toArray(TestMember[]::new));

        assertThat(first.joinError()).isEqualTo(ErrorCode.GROUP_MAX_SIZE_REACHED);
    }

    private void assertRefused(Consumer<TestMember> flaw, ErrorCode error) {
        TestMember member = new TestMember(node);
        flaw.accept(member);
        assertThat(member.joinError()).isEqualTo(error);
    }
}
