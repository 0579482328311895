package io.tideline.integration.conformance.group;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tideline.harness.cluster.Cluster;
import io.tideline.integration.conformance.group.RawMember.Versions;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.RawGroup;
import io.tideline.integration.fixture.RawPartition;
import java.util.List;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.JoinGroupResponseData.JoinGroupResponseMember;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class MembershipIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(FastTimers.THREE_NODES);

    private RawGroup group;

    @BeforeEach
    void findCoordinator(Cluster cluster) {
        group = RawGroup.fresh(cluster);
    }

    @ParameterizedTest
    @EnumSource
    void loneMemberJoinsLeadsAndLeaves(Versions versions) {
        RawMember member = new RawMember(group, versions);

        JoinGroupResponseData joined = member.join();
        assertThat(joined.generationId()).isEqualTo(1);
        assertThat(joined.leader()).isEqualTo(member.id());
        assertThat(joined.protocolName()).isEqualTo("range");

        assertThat(member.heartbeat()).isEqualTo(Errors.NONE);

        assertThat(member.sync(member).assignment()).isEqualTo(member.share());
        assertThat(group.state()).isEqualTo("Stable");
        assertThat(member.heartbeat()).isEqualTo(Errors.NONE);

        assertThat(member.leave()).isEqualTo(Errors.NONE);
        assertThat(group.state()).isEqualTo("Empty");
        assertThat(member.heartbeat()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    }

    @ParameterizedTest
    @EnumSource
    void leaderSeesEverySubscriptionAndEachMemberGetsItsShare(Versions versions) {
        RawMember leader = new RawMember(group, versions).settle();
        RawMember follower = new RawMember(group, versions).withMetadata(RawMember.subscription("refunds"));

        Pending<JoinGroupResponseData> joining = follower.startJoin();
        leader.awaitRebalance();
        assertThat(joining.isHeld()).isTrue();
        JoinGroupResponseData toLeader = leader.join();
        JoinGroupResponseData toFollower = follower.finishJoin(joining);

        assertThat(List.of(toLeader, toFollower))
                .allMatch(
                        joined -> joined.generationId() == 2 && joined.leader().equals(leader.id()));
        assertThat(toFollower.members()).isEmpty();
        assertThat(toLeader.members())
                .extracting(JoinGroupResponseMember::memberId, JoinGroupResponseMember::metadata)
                .containsExactlyInAnyOrder(
                        tuple(leader.id(), RawMember.subscription("orders")),
                        tuple(follower.id(), RawMember.subscription("refunds")));

        Pending<SyncGroupResponseData> syncing = follower.startSync(follower.syncRequest());
        assertThat(syncing.isHeld()).isTrue();
        assertThat(leader.sync(leader, follower).assignment()).isEqualTo(leader.share());
        assertThat(syncing.reply().assignment()).isEqualTo(follower.share());
    }

    @Test
    void firstJoinOnlyGetsAnIdToJoinWith() {
        RawMember leader = new RawMember(group).settle();

        JoinGroupResponseData first = new RawMember(group).tryJoin();

        assertThatError(first.errorCode()).isEqualTo(Errors.MEMBER_ID_REQUIRED);
        assertThat(first.memberId()).startsWith("harness-");
        assertThat(group.memberIds()).containsExactly(leader.id());
        assertThat(leader.heartbeat()).isEqualTo(Errors.NONE);
    }

    @Test
    void newestRepliesNameTheProtocolAndItsType() {
        RawMember member = new RawMember(group);

        assertThat(member.join().protocolType()).isEqualTo("consumer");
        SyncGroupResponseData synced = member.sync(member);

        assertThat(synced.protocolType()).isEqualTo("consumer");
        assertThat(synced.protocolName()).isEqualTo("range");
    }

    @Test
    void memberMayCommitWhileARebalanceIsPreparedButNotWhileItAwaitsItsShare(Cluster cluster) {
        String topic = RawPartition.create(cluster).topic();
        RawMember leader = new RawMember(group).settle();
        RawMember newcomer = new RawMember(group);
        Pending<JoinGroupResponseData> joining = newcomer.startJoin();
        leader.awaitRebalance();

        assertThat(group.state()).isEqualTo("PreparingRebalance");
        assertThat(leader.commit(topic, 5)).isEqualTo(Errors.NONE);
        assertThatError(leader.sync().errorCode()).isEqualTo(Errors.REBALANCE_IN_PROGRESS);

        leader.join();
        newcomer.finishJoin(joining);
        assertThat(leader.commit(topic, 6)).isEqualTo(Errors.REBALANCE_IN_PROGRESS);
        assertThat(group.committed(topic)).isEqualTo(5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"connect", "consumer"})
    void subscriptionsAndAssignmentsAreOpaque(String protocolType) {
        byte[] noise = {-1, 0, 127, -128, 3};
        RawMember member =
                new RawMember(group).ofType(protocolType).offering("sessioned").withMetadata(noise);

        assertThat(member.join().members().get(0).metadata()).isEqualTo(noise);
        assertThat(member.sync(member).assignment()).isEqualTo(member.share());
        assertThat(group.describe().protocolType()).isEqualTo(protocolType);
    }

    @Test
    void groupTakesTheProtocolThatMostPreferOfThoseThatAllOffer() {
        RawMember first =
                new RawMember(group).offering("sticky", "range", "roundrobin").settle();
        RawMember second = new RawMember(group).offering("sticky", "roundrobin", "range");
        RawMember.admitLast(first, second);
        assertThat(group.describe().protocolData()).isEqualTo("sticky");

        RawMember.admitLast(first, second, new RawMember(group).offering("roundrobin", "range"));

        assertThat(group.describe().protocolData()).isEqualTo("roundrobin");
    }

    @Test
    void followerThatRepeatsItsJoinCausesNoRebalanceUnlessItHasChanged() {
        RawMember leader = new RawMember(group).settle();
        RawMember follower = new RawMember(group);
        RawMember.admitLast(leader, follower);

        assertThat(follower.join().generationId()).isEqualTo(leader.generation());
        assertThat(follower.sync().assignment()).isEqualTo(follower.share());
        assertThat(leader.heartbeat()).isEqualTo(Errors.NONE);

        Pending<JoinGroupResponseData> changed =
                follower.withMetadata(RawMember.subscription("refunds")).startJoin();
        leader.awaitRebalance();
        leader.join();
        assertThat(follower.finishJoin(changed).generationId()).isEqualTo(3);
    }

    @Test
    void memberThatTheLeaderLeavesOutGetsAnEmptyShare() {
        RawMember member = new RawMember(group).settle();
        member.join();

        SyncGroupResponseData synced = member.sync();

        assertThatError(synced.errorCode()).isEqualTo(Errors.NONE);
        assertThat(synced.assignment()).isEmpty();
    }

    @Test
    void followerIsReleasedAndLeadsWhenTheLeaderLeavesWithoutAssigning() {
        RawMember leader = new RawMember(group).settle();
        RawMember follower = new RawMember(group);
        Pending<JoinGroupResponseData> joining = follower.startJoin();
        leader.awaitRebalance();
        leader.join();
        follower.finishJoin(joining);
        Pending<SyncGroupResponseData> syncing = follower.startSync(follower.syncRequest());
        assertThat(syncing.isHeld()).isTrue();

        assertThat(leader.leave()).isEqualTo(Errors.NONE);

        assertThatError(syncing.reply().errorCode()).isEqualTo(Errors.REBALANCE_IN_PROGRESS);
        assertThat(follower.join().leader()).isEqualTo(follower.id());
    }

    @Test
    void memberThatDoesNotRejoinInTimeIsLeftBehind() {
        RawMember slow = new RawMember(group).withRebalanceTimeoutMs(1000).settle();
        RawMember newcomer = new RawMember(group).withRebalanceTimeoutMs(1000);

        JoinGroupResponseData joined = newcomer.join();

        assertThat(joined.members()).map(JoinGroupResponseMember::memberId).containsExactly(newcomer.id());
        assertThat(slow.heartbeat()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    }

    /** Its session is longer than the test waits. */
    @Test
    void leaderThatSendsNoSyncIsRemovedAfterTheRebalanceTimeout() {
        RawMember leader = new RawMember(group).withRebalanceTimeoutMs(500);

        leader.join();

        waitFor("the leader to be removed").until(leader::heartbeat, Errors.UNKNOWN_MEMBER_ID::equals);
    }

    @Test
    void followerThatSendsNoSyncIsRemovedAfterTheRebalanceTimeout() {
        RawMember leader = new RawMember(group).settle();
        RawMember follower = new RawMember(group).withRebalanceTimeoutMs(2000);
        Pending<JoinGroupResponseData> joining = follower.startJoin();
        leader.awaitRebalance();
        leader.withRebalanceTimeoutMs(2000).join();
        follower.finishJoin(joining);

        assertThatError(leader.sync(leader, follower).errorCode()).isEqualTo(Errors.NONE);

        leader.awaitRebalance();
        assertThat(follower.heartbeat()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    }

    @Test
    void silentMemberIsRemovedWhenItsSessionEnds() {
        RawMember silent = new RawMember(group).withSessionTimeoutMs(FastTimers.MIN_SESSION_MS);
        silent.join();

        group.awaitState("Empty");

        assertThat(silent.heartbeat()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    }
}
