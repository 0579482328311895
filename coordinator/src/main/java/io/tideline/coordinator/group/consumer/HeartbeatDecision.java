package io.tideline.coordinator.group.consumer;

import io.tideline.coordinator.group.state.GroupContext;
import io.tideline.coordinator.group.state.GroupErrorResponses;
import io.tideline.coordinator.group.state.Rebalance.Cause;
import io.tideline.coordinator.group.state.RebalanceDetail;
import io.tideline.coordinator.runtime.CoordinatorLog.Outcome;
import io.tideline.coordinator.runtime.PendingWrite;
import io.tideline.metadata.records.Ids;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.ConsumerGroupHeartbeatRequest;
import io.tideline.protocol.message.ConsumerGroupHeartbeatResponse;
import io.tideline.protocol.message.ConsumerGroupHeartbeatResponse.Assignment;
import io.tideline.protocol.message.ConsumerGroupHeartbeatResponse.TopicPartitions;
import io.tideline.protocol.text.UserText;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Handles one ConsumerGroupHeartbeat, and responds once everything in the response is durable. */
public final class HeartbeatDecision {
    /** A member that is waiting for partitions sends heartbeats this many times as often. */
    private static final int WAITING_HEARTBEAT_FACTOR = 10;

    private final ConsumerGroup group;
    private final ConsumerMembers members;
    private final GroupContext context;
    private final ConsumerHeartbeatRequest heartbeat;
    private final ConsumerGroupHeartbeatRequest request;
    private final Reconciliation.Report report;
    private final Consumer<ConsumerGroupHeartbeatResponse> reply;
    private PendingWrite lastWrite = PendingWrite.nothing();

    public HeartbeatDecision(
            ConsumerGroup group,
            GroupContext context,
            ConsumerHeartbeatRequest heartbeat,
            Consumer<ConsumerGroupHeartbeatResponse> reply) {
        this.group = group;
        this.members = group.members;
        this.context = context;
        this.heartbeat = heartbeat;
        this.request = heartbeat.request();
        this.report = heartbeat.report();
        this.reply = reply;
    }

    public void decide() {
        if (request.memberEpoch() == ConsumerHeartbeatRequest.JOIN) {
            join();
            return;
        }
        ErrorCode identity = members.identify(request.memberId(), request.instanceId());
        if (identity != ErrorCode.NONE) {
            refuse(identity, "The group has no member " + UserText.quote(request.memberId()) + " any more.");
            return;
        }
        ConsumerMember member = Objects.requireNonNull(members.get(request.memberId()));
        if (request.memberEpoch() < 0) {
            leave(member);
        } else if (!isCurrent(member)) {
            refuse(
                    ErrorCode.FENCED_MEMBER_EPOCH,
                    "Epoch " + request.memberEpoch() + " is not the member's. Give up all partitions and join again.");
        } else if (isSettled(member) && isUnderstood(member)) {
            member.sentEpoch = request.memberEpoch();
            if (update(member, member.profile.updatedBy(heartbeat), member.assignment)) {
                reconcile(member);
            }
        }
    }

    private void join() {
        String id = request.memberId().isEmpty()
                ? Ids.random(context.host().random()).toString()
                : request.memberId();
        ConsumerMemberProfile profile = new ConsumerMemberProfile(
                        id,
                        request.instanceId(),
                        null,
                        heartbeat.clientId(),
                        heartbeat.clientHost(),
                        heartbeat.principal(),
                        0,
                        MemberSubscription.NONE,
                        null)
                .updatedBy(heartbeat);
        ConsumerMember sameId = members.get(id);
        ConsumerMember known = sameId != null ? sameId : members.ofInstance(request.instanceId());
        if (known == null) {
            if (hasRoomFor(profile, null) && wrote(group.admit(profile))) {
                reconcile(Objects.requireNonNull(members.get(id)));
            }
        } else if (!known.profile.assignmentKey().equals(profile.assignmentKey())) {
            refuse(ErrorCode.INVALID_REQUEST, "A member cannot change its instance id. Leave the group first.");
        } else if (sameId == null && !known.assignment.isAway()) {
            refuse(
                    ErrorCode.UNRELEASED_INSTANCE_ID,
                    known + " has this group.instance.id. Stop it, or wait for its session to end.");
        } else if (isSettled(known) && update(known, profile, known.assignment.back())) {
            reconcile(known);
        }
    }

    private void leave(ConsumerMember member) {
        boolean hasLeft = request.memberEpoch() == ConsumerHeartbeatRequest.LEAVE
                ? wrote(group.removeMember(member, Cause.MEMBER_LEFT, RebalanceDetail.plain(member + " left.")))
                : leaveTemporarily(member);
        if (hasLeft) {
            answer(ConsumerGroupHeartbeatResponse.builder()
                    .memberId(request.memberId())
                    .memberEpoch(request.memberEpoch())
                    .build());
        }
    }

    /**
     * A static member's temporary leave. The client sends it once and does not retry, so it is accepted even while an
     * earlier change is uncommitted.
     */
    private boolean leaveTemporarily(ConsumerMember member) {
        group.restartSession(member);
        return member.assignment.isAway()
                ? isSettled(member)
                : wrote(group.change(member, member.profile, member.assignment.away()));
    }

    /**
     * An older epoch is accepted from a member that has missed responses, if it claims no partition that another may
     * own by now.
     */
    private boolean isCurrent(ConsumerMember member) {
        MemberAssignment assignment = member.assignment;
        int epoch = request.memberEpoch();
        Set<PartitionId> owned = report.owned();
        if (assignment.isAway() || epoch > assignment.epoch()) {
            return false;
        }
        return epoch == assignment.epoch()
                || (epoch >= Math.max(assignment.previousEpoch(), member.sentEpoch)
                        && owned != null
                        && owned.stream().allMatch(assignment::has));
    }

    /** Refuses a heartbeat while the member has an uncommitted change, which any response would reveal. */
    private boolean isSettled(ConsumerMember member) {
        group.restartSession(member);
        if (member.uncommittedWrites > 0) {
            refuse(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS, "The member's last change is not durable yet. Try again.");
        }
        return member.uncommittedWrites == 0;
    }

    /**
     * "Unchanged since my last heartbeat" means nothing to a new coordinator. An error makes the member send its full
     * state.
     */
    private boolean isUnderstood(ConsumerMember member) {
        member.mayHaveReported &= report.owned() == null;
        if (member.mayHaveReported) {
            refuse(ErrorCode.COORDINATOR_NOT_AVAILABLE, "The coordinator is new. Send the member's partitions again.");
        }
        return !member.mayHaveReported;
    }

    private boolean update(ConsumerMember member, ConsumerMemberProfile profile, MemberAssignment assignment) {
        boolean sameProfile = profile.equals(member.profile);
        return (sameProfile && assignment.equals(member.assignment))
                || ((sameProfile || hasRoomFor(profile, member.profile))
                        && wrote(group.change(member, profile, assignment)));
    }

    private void reconcile(ConsumerMember member) {
        group.target.review();
        Set<PartitionId> before = member.assignment.assigned().keySet();
        if (!update(member, member.profile, Reconciliation.next(group, member, report, context))) {
            return;
        }
        MemberAssignment assignment = member.assignment;
        Set<PartitionId> assigned = assignment.assigned().keySet();
        boolean isNews = report.isFull() || request.memberEpoch() != assignment.epoch() || !assigned.equals(before);
        boolean isWaiting = group.target.epoch() < group.epoch() || !group.target.isReachedBy(member);
        int intervalMillis = (int) context.config().consumerHeartbeatInterval().toMillis();
        answer(ConsumerGroupHeartbeatResponse.builder()
                .memberId(member.id())
                .memberEpoch(assignment.epoch())
                .heartbeatIntervalMs(
                        isWaiting ? Math.max(1, intervalMillis / WAITING_HEARTBEAT_FACTOR) : intervalMillis)
                .assignment(isNews ? new Assignment(MemberAssignment.byTopic(assigned, TopicPartitions::new)) : null)
                .build());
    }

    private boolean hasRoomFor(ConsumerMemberProfile profile, @Nullable ConsumerMemberProfile replaced) {
        Optional<String> exceeded = members.limitExceededBy(profile, replaced);
        if (exceeded.isPresent()) {
            refuse(ErrorCode.GROUP_MAX_SIZE_REACHED, exceeded.get());
            return false;
        }
        if (!members.hasMemoryFor(profile, replaced)) {
            refuse(ErrorCode.COORDINATOR_NOT_AVAILABLE, "The coordinator's node has no memory left for groups.");
            return false;
        }
        return true;
    }

    private boolean wrote(Optional<PendingWrite> write) {
        write.ifPresentOrElse(outcome -> lastWrite = outcome, this::refuseAsUnstored);
        return write.isPresent();
    }

    /** Writes commit in order, so it is enough to wait for the last. */
    private void answer(ConsumerGroupHeartbeatResponse response) {
        lastWrite.then(outcome -> {
            if (outcome == Outcome.DONE) {
                reply.accept(response);
            } else {
                refuseAsUnstored();
            }
        });
    }

    /**
     * Also for an unknown outcome: clients treat REQUEST_TIMED_OUT as fatal here, and the next heartbeat resolves it.
     */
    private void refuseAsUnstored() {
        refuse(ErrorCode.COORDINATOR_NOT_AVAILABLE, "Too few replicas of the offsets topic have taken the change.");
    }

    private void refuse(ErrorCode error, String message) {
        reply.accept(GroupErrorResponses.toHeartbeat(error, message));
    }
}
