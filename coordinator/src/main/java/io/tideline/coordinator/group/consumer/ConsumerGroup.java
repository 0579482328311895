package io.tideline.coordinator.group.consumer;

import io.tideline.coordinator.group.state.GroupContext;
import io.tideline.coordinator.group.state.GroupMetadata;
import io.tideline.coordinator.group.state.GroupRecords;
import io.tideline.coordinator.group.state.GroupState;
import io.tideline.coordinator.group.state.Rebalance;
import io.tideline.coordinator.group.state.Rebalance.Cause;
import io.tideline.coordinator.group.state.RebalanceDetail;
import io.tideline.coordinator.group.state.StoredGroup;
import io.tideline.coordinator.runtime.CoordinatorLog.Outcome;
import io.tideline.coordinator.runtime.CoordinatorRecord;
import io.tideline.coordinator.runtime.PendingWrite;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.consumer.ConsumerProtocol;
import io.tideline.protocol.message.OffsetCommitRequest;
import io.tideline.protocol.text.UserText;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A group's members in the consumer protocol (KIP-848). There is no group-wide barrier: each member moves towards the
 * {@link TargetAssignment} at its own pace. A change is appended before it is applied here, and a member learns of it
 * once it is committed. So every prefix of the log shows that one member has released a partition before it shows that
 * the next owns it. {@link HeartbeatDecision} interprets a heartbeat.
 */
public final class ConsumerGroup {
    private static final Logger LOG = LoggerFactory.getLogger(ConsumerGroup.class);
    private static final long RETRY_MILLIS = 500;

    final ConsumerMembers members;
    final TargetAssignment target;
    private final String groupId;
    private final GroupContext context;
    private final GroupMetadata metadata;

    private boolean isInUse;

    public ConsumerGroup(String groupId, GroupContext context, GroupMetadata metadata) {
        this.groupId = groupId;
        this.context = context;
        this.metadata = metadata;
        this.members = new ConsumerMembers(context);
        this.target = new TargetAssignment(this, members, context.timers());
    }

    /** Every member gets a full session timeout in which to find this coordinator. */
    public void load(Collection<MemberRecords.Stored> loaded) {
        isInUse = true;
        for (MemberRecords.Stored stored : loaded) {
            // Conflicting records are left only by an unclean election of a replica that had copied part of a compacted
            // log.
            if (members.ofInstance(stored.profile().instanceId()) != null
                    || !stored.assignment().all().allMatch(members::isFree)) {
                discard(stored);
                continue;
            }
            ConsumerMember member = new ConsumerMember(stored.profile(), context, this::onOverdue);
            member.mayHaveReported = !stored.assignment().revoking().isEmpty();
            addMember(member, stored.assignment());
        }
        if (!members.isEmpty()) {
            target.load(epoch());
        }
    }

    /** Deletes a loaded member's record. If the append fails, the next coordinator will discard the record too. */
    public void discard(MemberRecords.Stored stored) {
        write(
                null,
                null,
                List.of(MemberRecords.deletion(groupId, stored.profile().memberId())));
    }

    /** Whether the group's members, or its last ones, use this protocol. */
    public boolean isInUse() {
        return isInUse;
    }

    /** Call it when classic members have taken over the empty group. */
    public void retire() {
        isInUse = false;
    }

    public int size() {
        return members.size();
    }

    /** The topics of the members' partitions. A topic may appear more than once. */
    public Stream<UUID> assignedTopics() {
        return members.all().stream().flatMap(member -> member.assignment.all()).map(PartitionId::topicId);
    }

    int epoch() {
        return metadata.generation().number();
    }

    /** The group state, by its name in Kafka's protocol. */
    public String state() {
        if (members.isEmpty()) {
            return GroupState.EMPTY.label;
        }
        if (target.epoch() < epoch()) {
            return "Assigning";
        }
        return members.all().stream().allMatch(target::isReachedBy) ? GroupState.STABLE.label : "Reconciling";
    }

    /** The subscribed topics, or empty if they are not known yet. */
    public Optional<Set<String>> topics() {
        return members.subscriptions.topics().map(Map::keySet);
    }

    /**
     * An older member epoch is accepted for partitions that the member has owned ever since. Heartbeats run
     * concurrently with commits, so otherwise every join or leave of another member could abort this one's transaction.
     */
    public ErrorCode checkCommit(OffsetCommitRequest request) {
        ConsumerMember member = members.get(request.memberId());
        if (member == null) {
            return ErrorCode.UNKNOWN_MEMBER_ID;
        }
        MemberAssignment assignment = member.assignment;
        int epoch = request.generationIdOrMemberEpoch();
        boolean isCurrent = epoch == assignment.epoch()
                || (epoch < assignment.epoch()
                        && partitionsOf(request).allMatch(one -> assignment.hasKept(one, epoch)));
        if (!isCurrent || assignment.isAway()) {
            return ErrorCode.STALE_MEMBER_EPOCH;
        }
        // Commits name topics, and the member may still be reading a deleted topic whose name a new one has taken.
        boolean mayMeanAnother = !partitionsOf(request).allMatch(assignment::has)
                && assignment
                        .all()
                        .anyMatch(held -> context.host().image().partition(held).isEmpty());
        return mayMeanAnother ? ErrorCode.UNKNOWN_TOPIC_OR_PARTITION : ErrorCode.NONE;
    }

    /** A fetch with no member epoch comes from outside the group, and is always allowed. */
    public ErrorCode checkFetch(@Nullable String memberId, int memberEpoch) {
        if (!isInUse || memberEpoch < 0) {
            return ErrorCode.NONE;
        }
        ConsumerMember member = memberId == null ? null : members.get(memberId);
        if (member == null) {
            return ErrorCode.UNKNOWN_MEMBER_ID;
        }
        return member.assignment.epoch() == memberEpoch ? ErrorCode.NONE : ErrorCode.STALE_MEMBER_EPOCH;
    }

    /** Removes a member for an operator, who may name a static member by its instance id alone. */
    public ErrorCode remove(String memberId, @Nullable String instanceId, @Nullable String reason) {
        ConsumerMember member = instanceId == null ? members.get(memberId) : members.ofInstance(instanceId);
        ErrorCode error = members.identify(member != null && memberId.isEmpty() ? member.id() : memberId, instanceId);
        if (member == null || error != ErrorCode.NONE) {
            return error;
        }
        return removeMember(member, Cause.MEMBER_LEFT, RebalanceDetail.withReason(member + " was removed", reason))
                .map(written -> ErrorCode.NONE)
                .orElse(Outcome.NOT_DONE.error);
    }

    void restartSession(ConsumerMember member) {
        member.session.setAfter(context.config().consumerSessionTimeout().toMillis());
    }

    /**
     * Adds a member. Like the other changes, it returns the pending write, or empty if the append failed and nothing
     * changed.
     */
    Optional<PendingWrite> admit(ConsumerMemberProfile profile) {
        ConsumerMember member = new ConsumerMember(profile, context, this::onOverdue);
        MemberAssignment assignment = MemberAssignment.nothing(epoch() + 1);
        Optional<PendingWrite> written = write(
                member,
                because(
                        Cause.MEMBER_JOINED,
                        RebalanceDetail.plain(member + " joined from " + profile.clientHost() + ".")),
                List.of(MemberRecords.of(
                        groupId, profile, assignment, context.host().clusterVersion())));
        if (written.isPresent()) {
            addMember(member, assignment);
        }
        return written;
    }

    /** If the profile has another member id, a static member is being replaced by its new process. */
    Optional<PendingWrite> change(ConsumerMember member, ConsumerMemberProfile profile, MemberAssignment assignment) {
        Invariant.check(assignment.epoch() >= member.assignment.epoch(), "a member's epoch went back");
        Invariant.check(
                assignment.all().allMatch(partition -> member.assignment.has(partition) || members.isFree(partition)),
                "a member was given a partition that another owns");
        List<CoordinatorRecord> changes = new ArrayList<>();
        if (!profile.memberId().equals(member.id())) {
            changes.add(MemberRecords.deletion(groupId, member.id()));
        }
        changes.add(
                MemberRecords.of(groupId, profile, assignment, context.host().clusterVersion()));
        Optional<PendingWrite> written = write(
                member,
                profile.wantsTheSameAs(member.profile)
                        ? null
                        : because(
                                Cause.SUBSCRIPTION_CHANGED,
                                RebalanceDetail.plain(member + " changed its subscription or assignor.")),
                changes);
        if (written.isPresent()) {
            members.update(member, profile);
            members.hold(member, assignment);
        }
        return written;
    }

    Optional<PendingWrite> removeMember(ConsumerMember member, Cause cause, RebalanceDetail detail) {
        List<UUID> lastTopics = size() == 1 ? context.idsOf(topics().orElse(Set.of())) : List.of();
        Optional<PendingWrite> written = write(
                member, because(cause, detail), List.of(MemberRecords.deletion(groupId, member.id())), lastTopics);
        if (written.isPresent()) {
            members.remove(member);
            target.forget(member);
        }
        return written;
    }

    /** Bumps the group epoch, and returns whether that was appended. */
    boolean rebalance(Cause cause, RebalanceDetail detail) {
        return write(null, because(cause, detail), List.of()).isPresent();
    }

    /** Bumps the group epoch to finish an earlier coordinator's rebalance, and keeps its cause. */
    boolean resume() {
        return write(null, Objects.requireNonNull(metadata.lastRebalance()), List.of())
                .isPresent();
    }

    /** Leaves out unknown topics, whose commits are refused anyway. */
    private Stream<PartitionId> partitionsOf(OffsetCommitRequest request) {
        return request.topics().stream()
                .flatMap(asked -> context.host().image().topic(asked.name()).stream()
                        .flatMap(topic -> asked.partitions().stream()
                                .map(partition -> new PartitionId(topic.id(), partition.partitionIndex()))));
    }

    private void addMember(ConsumerMember member, MemberAssignment assignment) {
        members.add(member);
        members.hold(member, assignment);
        restartSession(member);
    }

    private void onOverdue(ConsumerMember member, String failure) {
        if (removeMember(member, Cause.MEMBER_TIMED_OUT, RebalanceDetail.plain(member + " " + failure))
                .isEmpty()) {
            // Retry with the timer that has expired, which is the one that is no longer set.
            (member.session.isSet() ? member.revocation : member.session).setAfter(RETRY_MILLIS);
        }
    }

    private Rebalance because(Cause cause, RebalanceDetail detail) {
        return new Rebalance(cause, detail, context.host().nowMillis());
    }

    private Optional<PendingWrite> write(
            @Nullable ConsumerMember member, @Nullable Rebalance reason, List<CoordinatorRecord> changes) {
        return write(member, reason, changes, List.of());
    }

    /** With a {@code reason}, a record that bumps the group epoch precedes the changes. */
    private Optional<PendingWrite> write(
            @Nullable ConsumerMember member,
            @Nullable Rebalance reason,
            List<CoordinatorRecord> changes,
            List<UUID> lastTopics) {
        StoredGroup next = reason == null
                ? null
                : new StoredGroup(
                        ConsumerProtocol.TYPE,
                        epoch() + 1,
                        null,
                        null,
                        context.host().nowMillis(),
                        List.of(),
                        reason,
                        lastTopics);
        List<CoordinatorRecord> all = new ArrayList<>(changes);
        if (next != null) {
            all.add(
                    0,
                    GroupRecords.ofConsumerGroup(groupId, next, context.host().clusterVersion()));
        }
        PendingWrite outcome = new PendingWrite();
        if (!context.log().write(all, () -> count(member, -1), outcome::end)) {
            return Optional.empty();
        }
        count(member, 1);
        if (next != null) {
            begin(next);
        }
        return Optional.of(outcome);
    }

    private void begin(StoredGroup epoch) {
        Invariant.check(epoch.generation() == epoch() + 1, "a group epoch does not follow the one before");
        String detail = Objects.requireNonNull(epoch.rebalance()).detail().text();
        LOG.info("Rebalancing group {} after epoch {}: {}", UserText.quote(groupId), epoch(), detail);
        context.rebalances().increment();
        metadata.load(epoch);
        isInUse = true;
    }

    private static void count(@Nullable ConsumerMember member, int writes) {
        if (member != null) {
            member.uncommittedWrites += writes;
            Invariant.check(member.uncommittedWrites >= 0, "a member's change was committed twice");
        }
    }
}
