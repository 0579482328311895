package io.tideline.integration.conformance.group;

import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.tideline.harness.cluster.Cluster;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.RawGroup;
import io.tideline.integration.fixture.RawPartition;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test meets a stable group with a committed offset, and must leave it as it was. */
class BadGroupRequestIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(FastTimers.THREE_NODES);

    private static String topic;

    private RawGroup group;
    private RawMember leader;
    private RawMember follower;
    private DescribedGroup before;

    @BeforeAll
    static void createTopic(Cluster cluster) {
        topic = RawPartition.create(cluster).topic();
    }

    @BeforeEach
    void formGroup(Cluster cluster) {
        group = RawGroup.fresh(cluster);
        leader = new RawMember(group).settle();
        follower = new RawMember(group);
        RawMember.admitLast(leader, follower);
        assertThat(leader.commit(topic, 7)).isEqualTo(Errors.NONE);
        before = group.describe();
    }

    @AfterEach
    void groupIsAsItWas() {
        assertThat(group.describe()).isEqualTo(before);
        assertThat(List.of(leader, follower)).map(RawMember::heartbeat).containsOnly(Errors.NONE);
        assertThat(group.offsets()).containsExactly(entry(new TopicPartition(topic, 0), 7L));
    }

    @Test
    void unknownMember() {
        RawMember stranger = new RawMember(group).claiming("stranger", leader.generation());

        assertThatError(stranger.tryJoin().errorCode()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThatError(stranger.sync(stranger).errorCode()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(stranger.heartbeat()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(stranger.commit(topic, 8)).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(stranger.leave()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    }

    @Test
    void memberOfAGroupThatDoesNotExist(Cluster cluster) {
        RawGroup unknown = RawGroup.fresh(cluster);
        RawMember astray = new RawMember(unknown).claiming(leader.id(), leader.generation());

        assertThatError(astray.tryJoin().errorCode()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThatError(astray.sync().errorCode()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(astray.heartbeat()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(astray.leave()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(astray.commit(topic, 8)).isEqualTo(Errors.ILLEGAL_GENERATION);
        assertThat(unknown.state()).isEqualTo("Dead");
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 1})
    void generationOtherThanTheGroups(int difference) {
        RawMember stale = new RawMember(group).claiming(leader.id(), leader.generation() + difference);

        assertThatError(stale.sync(stale).errorCode()).isEqualTo(Errors.ILLEGAL_GENERATION);
        assertThat(stale.heartbeat()).isEqualTo(Errors.ILLEGAL_GENERATION);
        assertThat(stale.commit(topic, 8)).isEqualTo(Errors.ILLEGAL_GENERATION);
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, FastTimers.MIN_SESSION_MS - 1, FastTimers.MAX_SESSION_MS + 1})
    void sessionTimeoutOutOfRange(int timeoutMs) {
        RawMember newcomer = new RawMember(group).withSessionTimeoutMs(timeoutMs);

        assertThatError(newcomer.tryJoin().errorCode()).isEqualTo(Errors.INVALID_SESSION_TIMEOUT);
        assertThatError(leader.withSessionTimeoutMs(timeoutMs).tryJoin().errorCode())
                .isEqualTo(Errors.INVALID_SESSION_TIMEOUT);
    }

    @Test
    void joinWithProtocolsThatDoNotMatch() {
        List<RawMember> misfits = List.of(
                new RawMember(group).ofType("connect"),
                new RawMember(group).ofType(""),
                new RawMember(group).offering("roundrobin"),
                new RawMember(group).offering(),
                follower.offering("roundrobin"));

        assertThat(misfits)
                .map(misfit -> Errors.forCode(misfit.tryJoin().errorCode()))
                .containsOnly(Errors.INCONSISTENT_GROUP_PROTOCOL);
    }

    @Test
    void syncWithAProtocolThatDoesNotMatch() {
        SyncGroupRequestData otherType = leader.syncRequest().setProtocolType("connect");
        SyncGroupRequestData otherName = leader.syncRequest().setProtocolName("sticky");
        SyncGroupRequestData unnamed = leader.syncRequest().setProtocolName(null);

        assertThat(List.of(otherType, otherName, unnamed))
                .map(request -> Errors.forCode(leader.startSync(request).reply().errorCode()))
                .containsOnly(Errors.INCONSISTENT_GROUP_PROTOCOL);
    }

    @Test
    void oversizedCommitMetadata() {
        OffsetCommitRequestData request = group.commitRequest(
                        topic,
                        RawGroup.offset(0, 8).setCommittedMetadata("x".repeat(FastTimers.MAX_METADATA_BYTES + 1)))
                .setMemberId(leader.id())
                .setGenerationIdOrMemberEpoch(leader.generation());

        assertThat(group.commit(request, RawGroup.COMMIT_VERSION))
                .containsExactly(entry(0, Errors.OFFSET_METADATA_TOO_LARGE));
    }

    @Test
    void commitFromOutside() {
        assertThat(group.commit(topic, 8)).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    }

    @Test
    void deletingAGroupThatHasMembers() {
        assertThat(group.delete()).isEqualTo(Errors.NON_EMPTY_GROUP);
    }

    @Test
    void emptyGroupId() {
        RawMember nameless = new RawMember(new RawGroup("", group.node()));

        assertThatError(nameless.tryJoin().errorCode()).isEqualTo(Errors.INVALID_GROUP_ID);
        assertThatError(nameless.sync().errorCode()).isEqualTo(Errors.INVALID_GROUP_ID);
        assertThat(nameless.heartbeat()).isEqualTo(Errors.INVALID_GROUP_ID);
        assertThat(nameless.leave()).isEqualTo(Errors.INVALID_GROUP_ID);
    }

    @Test
    void oneMemberTooMany() {
        RawMember.admitLast(leader, follower, new RawMember(group));
        before = group.describe();
        assertThat(before.members()).hasSize(FastTimers.MAX_MEMBERS);

        assertThatError(new RawMember(group).tryJoin().errorCode()).isEqualTo(Errors.GROUP_MAX_SIZE_REACHED);
    }
}
