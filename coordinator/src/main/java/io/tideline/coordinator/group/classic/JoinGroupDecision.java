package io.tideline.coordinator.group.classic;

import io.tideline.coordinator.group.state.ClassicMemberProfile;
import io.tideline.coordinator.group.state.GroupConfig;
import io.tideline.coordinator.group.state.GroupContext;
import io.tideline.coordinator.group.state.GroupErrorResponses;
import io.tideline.coordinator.group.state.GroupGeneration;
import io.tideline.coordinator.group.state.GroupState;
import io.tideline.coordinator.group.state.Rebalance.Cause;
import io.tideline.coordinator.group.state.RebalanceDetail;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.consumer.ConsumerProtocol;
import io.tideline.protocol.message.JoinGroupRequest;
import io.tideline.protocol.message.JoinGroupResponse;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Interprets one JoinGroup request: as a new member, a member that rejoins, or a static member's new process. */
public final class JoinGroupDecision {
    private static final int FIRST_VERSION_REQUIRING_MEMBER_ID = 4;
    private static final int FIRST_VERSION_WITH_SKIP_ASSIGNMENT = 9;

    private final ClassicGroup group;
    private final ClassicMembers members;
    private final JoinRequest join;
    private final JoinGroupRequest request;
    private final ClassicMemberProfile profile;
    private final Consumer<JoinGroupResponse> reply;

    public JoinGroupDecision(ClassicGroup group, JoinRequest join, Consumer<JoinGroupResponse> reply) {
        this.group = group;
        this.members = group.members;
        this.join = join;
        this.request = join.request();
        this.profile = ClassicMemberProfile.of(request, join.clientId(), join.clientHost());
        this.reply = reply;
    }

    public void decide(GroupContext context) {
        String memberId = request.memberId();
        ClassicMember known = memberId.isEmpty() ? members.ofInstance(profile.instanceId()) : members.get(memberId);
        ErrorCode error = check(context, known);
        if (error != ErrorCode.NONE) {
            reply.accept(GroupErrorResponses.toJoin(error, error == ErrorCode.GROUP_MAX_SIZE_REACHED ? "" : memberId));
        } else if (known == null) {
            admit();
        } else if (memberId.isEmpty()) {
            replace(known);
        } else {
            rejoin(known);
        }
    }

    private ErrorCode check(GroupContext context, @Nullable ClassicMember known) {
        GroupConfig config = context.config();
        if (profile.sessionMillis() < config.minSessionTimeout().toMillis()
                || profile.sessionMillis() > config.maxSessionTimeout().toMillis()) {
            return ErrorCode.INVALID_SESSION_TIMEOUT;
        }
        if (request.protocolType().isEmpty()
                || !members.sharesProtocolWith(profile)
                || (!members.isEmpty()
                        && !request.protocolType().equals(group.generation().protocolType()))) {
            return ErrorCode.INCONSISTENT_GROUP_PROTOCOL;
        }
        boolean pending = profile.instanceId() == null && members.isPending(request.memberId());
        ErrorCode identity = request.memberId().isEmpty() || pending
                ? ErrorCode.NONE
                : members.identify(request.memberId(), profile.instanceId());
        if (identity != ErrorCode.NONE) {
            return identity;
        }
        if (!members.hasRoomFor(profile, known)) {
            return ErrorCode.GROUP_MAX_SIZE_REACHED;
        }
        return context.memory().hasRoomFor(profile.sizeBytes() - (known == null ? 0 : known.profile.sizeBytes()))
                ? ErrorCode.NONE
                : ErrorCode.COORDINATOR_NOT_AVAILABLE;
    }

    private void admit() {
        if (!request.memberId().isEmpty()) {
            group.admit(request.memberId(), request.protocolType(), profile, reply);
        } else if (profile.instanceId() != null || join.version() < FIRST_VERSION_REQUIRING_MEMBER_ID) {
            group.admit(members.newId(profile), request.protocolType(), profile, reply);
        } else {
            // KIP-394: a client that knows its id retries a timed-out join as the same member, and leaves no ghost.
            reply.accept(members.addPending(profile)
                    .map(id -> GroupErrorResponses.toJoin(ErrorCode.MEMBER_ID_REQUIRED, id))
                    .orElseGet(() -> GroupErrorResponses.toJoin(ErrorCode.GROUP_MAX_SIZE_REACHED, "")));
        }
    }

    private void rejoin(ClassicMember member) {

        GroupGeneration generation = group.generation();
        ClassicMemberProfile before = member.profile;
        boolean stable = group.state() == GroupState.STABLE;
        boolean revoked =
                stable && isConsumer() && ConsumerProtocol.revokes(member.metadataIn(generation), member.assignment);
        member.profile = profile.withInstanceId(before.instanceId());
        members.recount();
        if (group.state() != GroupState.JOINING
                && before.protocols().equals(profile.protocols())
                && !(stable && member.leads(generation))) {
            // The member has missed the response to its last join.
            member.restartSession();
            reply.accept(member.joined(generation, members).build());
        } else if (changesTopics(before)) {
            resubscribe(member);
        } else if (revoked) {
            group.rejoinAfterRevoking(member, reply);
        } else {
            Optional<RebalanceDetail> growth = stable ? group.growth() : Optional.empty();
            growth.ifPresentOrElse(
                    detail -> group.rejoin(member, Cause.PARTITIONS_ADDED, detail, reply), () -> request(member));
        }
    }

    private void replace(ClassicMember old) {
        ClassicMember member = group.replace(old, profile);
        GroupGeneration generation = group.generation();
        if (changesTopics(old.profile)) {
            resubscribe(member);
        } else if (group.state() != GroupState.STABLE
                || !members.electProtocol().equals(generation.protocol())) {
            // An assignment that is in progress names the old member id.
            request(member);
        } else if (join.version() >= FIRST_VERSION_WITH_SKIP_ASSIGNMENT || !member.leads(generation)) {
            group.resume(
                    member,
                    member.joined(generation, members)
                            .skipAssignment(member.leads(generation))
                            .build(),
                    reply);
        } else {
            // An older client that is told that it is the leader would make an assignment that nobody is waiting for.
            group.resume(
                    member, member.joined(generation.ledBy(old.id), members).build(), reply);
        }
    }

    private void resubscribe(ClassicMember member) {
        group.rejoin(
                member,
                Cause.SUBSCRIPTION_CHANGED,
                RebalanceDetail.plain(member + " changed its subscription."),
                reply);
    }

    private void request(ClassicMember member) {
        group.rejoin(
                member,
                Cause.MEMBER_REQUESTED,
                RebalanceDetail.withReason(member + " joined again", request.reason()),
                reply);
    }

    private boolean changesTopics(ClassicMemberProfile before) {
        return isConsumer() && !before.topics().equals(profile.topics());
    }

    private boolean isConsumer() {
        return request.protocolType().equals(ConsumerProtocol.TYPE);
    }
}
