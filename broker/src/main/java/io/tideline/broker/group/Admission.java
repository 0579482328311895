package io.tideline.broker.group;

import io.tideline.broker.group.Rebalance.Cause;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.JoinGroupRequest;
import io.tideline.protocol.message.JoinGroupResponse;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Decides what one JoinGroup request means: a newcomer, a member that joins again, or a static member's new process. */
final class Admission {
    private static final int FIRST_VERSION_WITH_INVITATIONS = 4;
    private static final int FIRST_VERSION_WITH_SKIP_ASSIGNMENT = 9;

    private final Membership group;
    private final Roster roster;
    private final Join join;
    private final JoinGroupRequest request;
    private final Profile profile;
    private final Consumer<JoinGroupResponse> reply;

    Admission(Membership group, Join join, Consumer<JoinGroupResponse> reply) {
        this.group = group;
        this.roster = group.roster;
        this.join = join;
        this.request = join.request();
        this.profile = Profile.of(request, join.clientId(), join.clientHost());
        this.reply = reply;
    }

    void decide(GroupContext context) {
        String memberId = request.memberId();
        Member known = memberId.isEmpty() ? roster.ofInstance(profile.instanceId()) : roster.get(memberId);
        ErrorCode error = check(context, known);
        if (error != ErrorCode.NONE) {
            reply.accept(Answers.toJoin(error, error == ErrorCode.GROUP_MAX_SIZE_REACHED ? "" : memberId));
        } else if (known == null) {
            admit();
        } else if (memberId.isEmpty()) {
            replace(known);
        } else {
            rejoin(known);
        }
    }

    private ErrorCode check(GroupContext context, @Nullable Member known) {
        GroupConfig config = context.config();
        if (profile.sessionMillis() < config.minSessionTimeout().toMillis()
                || profile.sessionMillis() > config.maxSessionTimeout().toMillis()) {
            return ErrorCode.INVALID_SESSION_TIMEOUT;
        }
        if (request.protocolType().isEmpty()
                || !roster.speaksWith(profile)
                || (!roster.isEmpty()
                        && !request.protocolType().equals(group.generation().protocolType()))) {
            return ErrorCode.INCONSISTENT_GROUP_PROTOCOL;
        }
        boolean invited = profile.instanceId() == null && roster.isInvited(request.memberId());
        ErrorCode identity = request.memberId().isEmpty() || invited
                ? ErrorCode.NONE
                : roster.identify(request.memberId(), profile.instanceId());
        if (identity != ErrorCode.NONE) {
            return identity;
        }
        if (!roster.hasRoomFor(profile, known)) {
            return ErrorCode.GROUP_MAX_SIZE_REACHED;
        }
        return context.memory().hasRoomFor(profile.sizeBytes() - (known == null ? 0 : known.profile.sizeBytes()))
                ? ErrorCode.NONE
                : ErrorCode.COORDINATOR_NOT_AVAILABLE;
    }

    private void admit() {
        if (!request.memberId().isEmpty()) {
            group.admit(request.memberId(), request.protocolType(), profile, reply);
        } else if (profile.instanceId() != null || join.version() < FIRST_VERSION_WITH_INVITATIONS) {
            group.admit(roster.newId(profile), request.protocolType(), profile, reply);
        } else {
            // With its id in hand, a client whose join times out tries again as the same member and leaves no ghost.
            reply.accept(roster.invite(profile)
                    .map(id -> Answers.toJoin(ErrorCode.MEMBER_ID_REQUIRED, id))
                    .orElseGet(() -> Answers.toJoin(ErrorCode.GROUP_MAX_SIZE_REACHED, "")));
        }
    }

    private void rejoin(Member member) {

        Generation generation = group.generation();
        Profile before = member.profile;
        boolean stable = group.state() == GroupState.STABLE;
        boolean revoked =
                stable && isConsumer() && ConsumerProtocol.revokes(member.metadataIn(generation), member.assignment);
        member.profile = profile.withInstanceId(before.instanceId());
        roster.recount();
        if (group.state() != GroupState.JOINING
                && before.protocols().equals(profile.protocols())
                && !(stable && member.leads(generation))) {
            // It has missed the answer to its last join.
            member.heard();
            reply.accept(member.joined(generation, roster).build());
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

    private void replace(Member old) {
        Member member = group.replace(old, profile);
        Generation generation = group.generation();
        if (changesTopics(old.profile)) {
            resubscribe(member);
        } else if (group.state() != GroupState.STABLE || !roster.electProtocol().equals(generation.protocol())) {
            // An assignment that is being made names the old process.
            request(member);
        } else if (join.version() >= FIRST_VERSION_WITH_SKIP_ASSIGNMENT || !member.leads(generation)) {
            group.resume(
                    member,
                    member.joined(generation, roster)
                            .skipAssignment(member.leads(generation))
                            .build(),
                    reply);
        } else {
            // An older client that is told that it leads would make an assignment which nobody is waiting for.
            group.resume(member, member.joined(generation.ledBy(old.id), roster).build(), reply);
        }
    }

    private void resubscribe(Member member) {
        group.rejoin(
                member,
                Cause.SUBSCRIPTION_CHANGED,
                RebalanceDetail.plain(member + " changed its subscription."),
                reply);
    }

    private void request(Member member) {
        group.rejoin(
                member,
                Cause.MEMBER_REQUESTED,
                RebalanceDetail.withReason(member + " joined again", request.reason()),
                reply);
    }

    private boolean changesTopics(Profile before) {
        return isConsumer() && !before.topics().equals(profile.topics());
    }

    private boolean isConsumer() {
        return request.protocolType().equals(ConsumerProtocol.TYPE);
    }
}
