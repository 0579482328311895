package io.tideline.integration.conformance.group;

import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tideline.harness.cluster.Cluster;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.RawGroup;
import io.tideline.integration.fixture.RawPartition;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroupMember;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.JoinGroupResponseData.JoinGroupResponseMember;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StaticMembershipIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(FastTimers.THREE_NODES);

    private RawGroup group;
    private RawMember leader;
    private RawMember follower;

    @BeforeEach
    void formGroup(Cluster cluster) {
        group = RawGroup.fresh(cluster);
        leader = instance("one").settle();
        follower = instance("two");
        RawMember.admitLast(leader, follower);
    }

    @Test
    void restartedFollowerGetsItsShareBackWithNoRebalance() {
        RawMember restarted = instance("two");

        JoinGroupResponseData joined = restarted.join();

        assertThat(joined.generationId()).isEqualTo(follower.generation());
        assertThat(joined.leader()).isEqualTo(leader.id());
        assertThat(joined.skipAssignment()).isFalse();
        assertThat(restarted.sync().assignment()).isEqualTo(follower.share());
        assertThat(leader.heartbeat()).isEqualTo(Errors.NONE);
        assertThat(group.describe().members())
                .extracting(DescribedGroupMember::groupInstanceId, DescribedGroupMember::memberId)
                .containsExactlyInAnyOrder(tuple("one", leader.id()), tuple("two", restarted.id()));
    }

    @Test
    void restartedLeaderSeesTheMembersAndIsToldToSkipTheAssignment() {
        RawMember restarted = instance("one");

        JoinGroupResponseData joined = restarted.join();

        assertThat(joined.generationId()).isEqualTo(leader.generation());
        assertThat(joined.leader()).isEqualTo(restarted.id());
        assertThat(joined.skipAssignment()).isTrue();
        assertThat(joined.members())
                .map(JoinGroupResponseMember::groupInstanceId)
                .containsExactlyInAnyOrder("one", "two");
        assertThat(restarted.sync().assignment()).isEqualTo(leader.share());
        assertThat(follower.heartbeat()).isEqualTo(Errors.NONE);
    }

    /** An older client cannot be told to skip, and would work out an assignment that nobody hears of. */
    @Test
    void restartedLeaderOnAnOlderVersionIsNotToldThatItLeads() {
        JoinGroupResponseData joined = instance("one").sendJoin(5).reply();

        assertThatError(joined.errorCode()).isEqualTo(Errors.NONE);
        assertThat(joined.leader()).isEqualTo(leader.id()).isNotEqualTo(joined.memberId());
        assertThat(joined.members()).isEmpty();
        assertThat(follower.heartbeat()).isEqualTo(Errors.NONE);
    }

    @Test
    void restartFencesTheFormerMember(Cluster cluster) {
        String topic = RawPartition.create(cluster).topic();
        RawMember restarted = instance("two");
        restarted.join();

        assertThat(follower.heartbeat()).isEqualTo(Errors.FENCED_INSTANCE_ID);
        assertThat(follower.commit(topic, 1)).isEqualTo(Errors.FENCED_INSTANCE_ID);
        assertThatError(follower.sync().errorCode()).isEqualTo(Errors.FENCED_INSTANCE_ID);
        assertThatError(follower.tryJoin().errorCode()).isEqualTo(Errors.FENCED_INSTANCE_ID);
        assertThat(follower.leave()).isEqualTo(Errors.FENCED_INSTANCE_ID);

        assertThat(restarted.heartbeat()).isEqualTo(Errors.NONE);
        assertThat(group.offsets()).isEmpty();
    }

    @Test
    void restartDuringARebalanceFencesTheJoinThatWasWaiting() {
        Pending<JoinGroupResponseData> former = leader.startJoin();
        follower.awaitRebalance();
        RawMember restarted = instance("one");

        Pending<JoinGroupResponseData> joining = restarted.startJoin();

        assertThatError(former.reply().errorCode()).isEqualTo(Errors.FENCED_INSTANCE_ID);
        follower.join();
        assertThat(restarted.finishJoin(joining).members()).hasSize(2);
    }

    @Test
    void operatorRemovesAMemberByItsInstanceId() {
        assertThat(instance("three").leave()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(leader.heartbeat()).isEqualTo(Errors.NONE);

        assertThat(instance("two").leave()).isEqualTo(Errors.NONE);

        assertThat(follower.heartbeat()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(leader.heartbeat()).isEqualTo(Errors.REBALANCE_IN_PROGRESS);
        assertThat(leader.join().members()).hasSize(1);
    }

    private RawMember instance(String instanceId) {
        return new RawMember(group).withInstanceId(instanceId);
    }
}
