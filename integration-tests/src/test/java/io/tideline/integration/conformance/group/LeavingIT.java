package io.tideline.integration.conformance.group;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.RawGroup;
import io.tideline.integration.fixture.TidelineOnly;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.JoinGroupResponseData.JoinGroupResponseMember;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A member closes during a round that waits for the leader, and has only the one connection on which to say so. */
@TidelineOnly("Kafka reads no request on a connection until it has answered the one before")
class LeavingIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(FastTimers.THREE_NODES);

    private RawGroup group;
    private RawMember leader;
    private RawMember visitor;
    private Pending<JoinGroupResponseData> joining;

    @BeforeEach
    void beginRound(Cluster cluster) {
        group = RawGroup.fresh(cluster);
        leader = new RawMember(group).settle();
        visitor = new RawMember(group);
        joining = visitor.startJoin();
        leader.awaitRebalance();
    }

    @Test
    void leaveEndsTheWaitOfItsOwnJoin() {
        joining.followWith(visitor.leaveRequest(), 5);

        assertThatError(joining.reply().errorCode()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertLeaderGoesOnAlone();
    }

    @Test
    void leaveEndsTheWaitOfItsOwnSync() {
        leader.join();
        visitor.finishJoin(joining);
        Pending<SyncGroupResponseData> syncing = visitor.startSync(visitor.syncRequest());

        syncing.followWith(visitor.leaveRequest(), 5);

        assertThatError(syncing.reply().errorCode()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertLeaderGoesOnAlone();
    }

    @Test
    void leaveBehindOtherRequestsCountsOnceTheMemberHasHungUp() {
        joining.followWith(new HeartbeatRequestData().setGroupId(group.id()).setMemberId(visitor.id()), 4);
        joining.followWith(visitor.leaveRequest(), 5);

        joining.hangUp();

        waitFor("the visitor to be gone").until(visitor::heartbeat, Errors.UNKNOWN_MEMBER_ID::equals);
        assertLeaderGoesOnAlone();
    }

    private void assertLeaderGoesOnAlone() {
        assertThat(leader.join().members())
                .map(JoinGroupResponseMember::memberId)
                .containsExactly(leader.id());
    }
}
