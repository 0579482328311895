package io.tideline.integration.conformance.group;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.integration.fixture.RawGroup;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.clients.consumer.internals.ConsumerProtocol;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.HeartbeatResponseData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData.JoinGroupRequestProtocol;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.LeaveGroupResponseData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData.SyncGroupRequestAssignment;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.Utils;

/** A member that does only what a test tells it to. It remembers its id and generation, and never heartbeats itself. */
final class RawMember {
    enum Versions {
        LOWEST(0, 0, 0, 0),
        HIGHEST(9, 5, 4, 5);

        final int join;
        final int sync;
        final int heartbeat;
        final int leave;

        Versions(int join, int sync, int heartbeat, int leave) {
            this.join = join;
            this.sync = sync;
            this.heartbeat = heartbeat;
            this.leave = leave;
        }
    }

    private static final int PATIENT_MS = 100_000;

    private final RawGroup group;
    private final Versions versions;
    private final JoinGroupRequestData join;
    private int generation = -1;
    private String protocol = "range";

    RawMember(RawGroup group) {
        this(group, Versions.HIGHEST);
    }

    RawMember(RawGroup group, Versions versions) {
        this.group = group;
        this.versions = versions;
        join = new JoinGroupRequestData()
                .setGroupId(group.id())
                .setProtocolType("consumer")
                .setSessionTimeoutMs(PATIENT_MS)
                .setRebalanceTimeoutMs(PATIENT_MS);
        offering("range");
    }

    static byte[] subscription(String topic) {
        return Utils.toArray(ConsumerProtocol.serializeSubscription(new Subscription(List.of(topic))));
    }

    /** Takes members through a rebalance to a stable group. The first leads, and the last is the only newcomer. */
    static void admitLast(RawMember... members) {
        RawMember newcomer = members[members.length - 1];
        List<Pending<JoinGroupResponseData>> joins = new ArrayList<>();
        Pending<JoinGroupResponseData> first = newcomer.startJoin();
        for (int i = 0; i < members.length - 1; i++) {
            members[i].awaitRebalance();
            joins.add(members[i].startJoin());
        }
        joins.add(first);
        for (int i = 0; i < members.length; i++) {
            members[i].finishJoin(joins.get(i));
        }
        for (RawMember member : members) {
            assertThatError(member.sync(members).errorCode()).isEqualTo(Errors.NONE);
        }
    }

    /** Makes a stable group of this member alone. */
    RawMember settle() {
        admitLast(this);
        return this;
    }

    /** In order of preference. */
    RawMember offering(String... protocols) {
        join.protocols().clear();
        for (String name : protocols) {
            join.protocols().add(new JoinGroupRequestProtocol().setName(name).setMetadata(subscription("orders")));
        }
        return this;
    }

    RawMember withMetadata(byte[] metadata) {
        join.protocols().forEach(protocol -> protocol.setMetadata(metadata));
        return this;
    }

    RawMember ofType(String protocolType) {
        join.setProtocolType(protocolType);
        return this;
    }

    RawMember withInstanceId(String instanceId) {
        join.setGroupInstanceId(instanceId);
        return this;
    }

    RawMember withSessionTimeoutMs(int timeoutMs) {
        join.setSessionTimeoutMs(timeoutMs);
        return this;
    }

    RawMember withRebalanceTimeoutMs(int timeoutMs) {
        join.setRebalanceTimeoutMs(timeoutMs);
        return this;
    }

    RawMember claiming(String memberId, int generation) {
        join.setMemberId(memberId);
        this.generation = generation;
        return this;
    }

    String id() {
        return join.memberId();
    }

    int generation() {
        return generation;
    }

    /** What the leader's {@link #sync} gives this member. */
    byte[] share() {
        return ("the share of " + id()).getBytes(UTF_8);
    }

    /** One request, whatever comes of it. */
    JoinGroupResponseData tryJoin() {
        return sendJoin(versions.join).reply();
    }

    /** Asks for a member id first, if that is needed. */
    Pending<JoinGroupResponseData> startJoin() {
        if (id().isEmpty() && versions.join >= 4 && join.groupInstanceId() == null) {
            JoinGroupResponseData first = tryJoin();
            assertThatError(first.errorCode()).isEqualTo(Errors.MEMBER_ID_REQUIRED);
            join.setMemberId(first.memberId());
        }
        return sendJoin(versions.join);
    }

    /** Requires success. */
    JoinGroupResponseData finishJoin(Pending<JoinGroupResponseData> pending) {
        JoinGroupResponseData response = pending.reply();
        assertThatError(response.errorCode()).isEqualTo(Errors.NONE);
        claiming(response.memberId(), response.generationId());
        protocol = response.protocolName();
        return response;
    }

    JoinGroupResponseData join() {
        return finishJoin(startJoin());
    }

    SyncGroupRequestData syncRequest(RawMember... assignees) {
        SyncGroupRequestData request = new SyncGroupRequestData()
                .setGroupId(group.id())
                .setMemberId(id())
                .setGroupInstanceId(join.groupInstanceId())
                .setGenerationId(generation)
                .setProtocolType(join.protocolType())
                .setProtocolName(protocol);
        for (RawMember assignee : assignees) {
            request.assignments()
                    .add(new SyncGroupRequestAssignment()
                            .setMemberId(assignee.id())
                            .setAssignment(assignee.share()));
        }
        return request;
    }

    Pending<SyncGroupResponseData> startSync(SyncGroupRequestData request) {
        return Pending.send(group.node(), request, versions.sync, SyncGroupResponseData.class);
    }

    SyncGroupResponseData sync(RawMember... assignees) {
        return startSync(syncRequest(assignees)).reply();
    }

    Errors heartbeat() {
        HeartbeatRequestData request = new HeartbeatRequestData()
                .setGroupId(group.id())
                .setMemberId(id())
                .setGroupInstanceId(join.groupInstanceId())
                .setGenerationId(generation);
        return Errors.forCode(group.node()
                .call(request, versions.heartbeat, HeartbeatResponseData.class)
                .errorCode());
    }

    void awaitRebalance() {
        waitFor(id() + " to hear of a rebalance").until(this::heartbeat, Errors.REBALANCE_IN_PROGRESS::equals);
    }

    /** Commits for partition 0. */
    Errors commit(String topic, long offset) {
        OffsetCommitRequestData request = group.commitRequest(topic, RawGroup.offset(0, offset))
                .setMemberId(id())
                .setGroupInstanceId(join.groupInstanceId())
                .setGenerationIdOrMemberEpoch(generation);
        return group.commit(request, RawGroup.COMMIT_VERSION).get(0);
    }

    LeaveGroupRequestData leaveRequest() {
        LeaveGroupRequestData request = new LeaveGroupRequestData().setGroupId(group.id());
        if (versions.leave < 3) {
            request.setMemberId(id());
        } else {
            request.members().add(new MemberIdentity().setMemberId(id()).setGroupInstanceId(join.groupInstanceId()));
        }
        return request;
    }

    /** The request's error if it has one, or else the member's. */
    Errors leave() {
        LeaveGroupResponseData response =
                group.node().call(leaveRequest(), versions.leave, LeaveGroupResponseData.class);
        boolean perMember = versions.leave >= 3 && response.errorCode() == Errors.NONE.code();
        return Errors.forCode(perMember ? response.members().get(0).errorCode() : response.errorCode());
    }

    Pending<JoinGroupResponseData> sendJoin(int version) {
        return Pending.send(group.node(), join, version, JoinGroupResponseData.class);
    }
}
