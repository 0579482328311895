package io.tideline.coordinator.group.classic;

import io.tideline.coordinator.group.state.ClassicMemberProfile;
import io.tideline.coordinator.group.state.GroupContext;
import io.tideline.coordinator.group.state.GroupErrorResponses;
import io.tideline.coordinator.group.state.GroupGeneration;
import io.tideline.coordinator.group.state.GroupMetadata;
import io.tideline.coordinator.group.state.GroupRecords;
import io.tideline.coordinator.group.state.GroupState;
import io.tideline.coordinator.group.state.Rebalance;
import io.tideline.coordinator.group.state.Rebalance.Cause;
import io.tideline.coordinator.group.state.RebalanceDetail;
import io.tideline.coordinator.group.state.StoredGroup;
import io.tideline.coordinator.runtime.CoordinatorLog.Outcome;
import io.tideline.coordinator.runtime.Timers;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.consumer.ConsumerProtocol;
import io.tideline.protocol.message.DescribeGroupsResponse.DescribedGroup;
import io.tideline.protocol.message.DescribeGroupsResponse.DescribedGroupMember;
import io.tideline.protocol.message.JoinGroupResponse;
import io.tideline.protocol.message.SyncGroupRequest;
import io.tideline.protocol.message.SyncGroupRequest.SyncGroupRequestAssignment;
import io.tideline.protocol.message.SyncGroupResponse;
import io.tideline.protocol.text.UserText;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The rebalance state machine of a group in Kafka's classic protocol. All members join, one is made the leader, and its
 * assignment goes to the others once it is durable. So whatever members act on is in the log, and a new coordinator
 * carries on from there. {@link JoinGroupDecision} interprets a JoinGroup request.
 */
public final class ClassicGroup {
    private static final Logger LOG = LoggerFactory.getLogger(ClassicGroup.class);

    /** Members that start together arrive unevenly, so after the second new member the wait for the next is longer. */
    private static final long NEXT_JOIN_WAIT_MILLIS = 500;

    /** A trickle of new members delays a rebalance by at most this many initial delays. */
    private static final int MAX_DELAYS = 12;

    final ClassicMembers members;
    private final String groupId;
    private final GroupContext context;
    private final GroupMetadata metadata;

    /** Ends the wait for the members to join, or for their SyncGroup requests. */
    private final Timers.Timer deadline;

    /** The members that have sent no SyncGroup since the join phase ended, the leader first. */
    private final Set<ClassicMember> unsynced = new LinkedHashSet<>();

    /** Set while the join phase is held open for more new members. */
    private final Timers.Timer joinDelay;

    private GroupState state = GroupState.EMPTY;
    private long firstArrivalMillis = -1;

    /** The partition count of each subscribed topic when the last join phase ended. */
    private Map<String, Integer> partitionCounts = Map.of();

    public ClassicGroup(String groupId, GroupContext context, GroupMetadata metadata) {
        this.metadata = metadata;
        this.groupId = groupId;
        this.context = context;
        this.members = new ClassicMembers(context);
        this.deadline = context.timers().of(this::onDeadline);
        this.joinDelay = context.timers().of(this::maybeCompleteJoin);
    }

    /** Every member gets a full session timeout in which to find this coordinator. */
    public void load(StoredGroup stored) {
        for (StoredGroup.Assigned assigned : stored.members()) {
            ClassicMember member = add(assigned.memberId(), assigned.profile());
            member.assignment = assigned.assignment();
            member.isOnlyLoaded = true;
        }
        members.recount();
        state = members.isEmpty() ? GroupState.EMPTY : GroupState.STABLE;
        partitionCounts = countPartitions();
    }

    public int size() {
        return members.all().size();
    }

    /** Whether a client has been given a member id, and has yet to join with it. */
    public boolean hasPendingMembers() {
        return members.hasPendingMembers();
    }

    /** The members' raw assignments, or none if they are not consumers. */
    public List<ByteBuffer> consumerAssignments() {
        return metadata.generation().protocolType().equals(ConsumerProtocol.TYPE)
                ? members.all().stream()
                        .map(member -> member.assignment.duplicate())
                        .toList()
                : List.of();
    }

    public GroupState state() {
        return state;
    }

    GroupGeneration generation() {
        return metadata.generation();
    }

    public DescribedGroup.Builder describe() {
        GroupGeneration generation = metadata.generation();
        boolean stable = state == GroupState.STABLE;
        return DescribedGroup.builder()
                .groupId(groupId)
                .groupState(state.label)
                .protocolType(generation.protocolType())
                .protocolData(stable ? Objects.requireNonNull(generation.protocol()) : "")
                .members(members.all().stream()
                        .map(member -> new DescribedGroupMember(
                                member.id,
                                member.profile.instanceId(),
                                member.profile.clientId(),
                                member.profile.clientHost(),
                                stable ? member.metadataIn(generation) : ClassicMember.NO_BYTES,
                                member.assignment))
                        .toList());
    }

    /** The subscribed topics, or empty if the members are not consumers. */
    public Optional<Set<String>> topics() {
        return members.isEmpty() || metadata.generation().protocolType().equals(ConsumerProtocol.TYPE)
                ? members.topics()
                : Optional.empty();
    }

    void admit(String memberId, String protocolType, ClassicMemberProfile profile, Consumer<JoinGroupResponse> reply) {
        metadata.setProtocolType(protocolType);
        ClassicMember member = add(memberId, profile);
        member.awaitJoin(reply);
        prepareRebalance(
                Cause.MEMBER_JOINED, RebalanceDetail.plain(member + " joined from " + profile.clientHost() + "."));
        delayJoin();
        maybeCompleteJoin();
    }

    /** Makes a member wait for the next generation. The cause and detail are used if this starts a rebalance. */
    void rejoin(ClassicMember member, Cause cause, RebalanceDetail detail, Consumer<JoinGroupResponse> reply) {
        member.awaitJoin(reply);
        prepareRebalance(cause, detail);
        maybeCompleteJoin();
    }

    /** The second rebalance of the cooperative protocol, which is attributed to the cause of the first. */
    void rejoinAfterRevoking(ClassicMember member, Consumer<JoinGroupResponse> reply) {
        Rebalance first = Objects.requireNonNull(metadata.lastRebalance());
        rejoin(member, first.cause(), first.detail(), reply);
    }

    /** Gives a static member's place and assignment to its new process. */
    ClassicMember replace(ClassicMember old, ClassicMemberProfile profile) {
        members.remove(old, ErrorCode.FENCED_INSTANCE_ID);
        stopAwaitingSync(old);
        ClassicMember member = add(members.newId(profile), profile);
        member.assignment = old.assignment;
        members.recount();
        if (old.leads(metadata.generation())) {
            metadata.setLeader(member.id);
        }
        return member;
    }

    /** Answers the join of a static member's new process without a rebalance, once its new member id is durable. */
    void resume(ClassicMember member, JoinGroupResponse answer, Consumer<JoinGroupResponse> reply) {
        member.awaitJoin(reply);
        store(outcome -> {
            // A rebalance that has begun meanwhile counts the member as joined, and answers it.
            if (state == GroupState.STABLE && metadata.generation().number() == answer.generationId()) {
                member.answerJoin(
                        outcome == Outcome.DONE
                                ? answer
                                : GroupErrorResponses.toJoin(ErrorCode.COORDINATOR_NOT_AVAILABLE, ""));
            }
        });
    }

    public void sync(SyncGroupRequest request, Consumer<SyncGroupResponse> reply) {
        ErrorCode error = heartbeat(request.memberId(), request.groupInstanceId(), request.generationId());
        if (error == ErrorCode.NONE
                && (differs(request.protocolType(), metadata.generation().protocolType())
                        || differs(request.protocolName(), metadata.generation().protocol()))) {
            error = ErrorCode.INCONSISTENT_GROUP_PROTOCOL;
        }
        if (error != ErrorCode.NONE) {
            reply.accept(GroupErrorResponses.toSync(error));
            return;
        }
        ClassicMember member = Objects.requireNonNull(members.get(request.memberId()));
        boolean isItsFirst = stopAwaitingSync(member);
        if (state == GroupState.STABLE) {
            reply.accept(member.synced(metadata.generation()));
            return;
        }
        member.awaitSync(reply);
        if (isItsFirst && member.leads(metadata.generation())) {
            assign(member, request.assignments());
        }
    }

    public ErrorCode heartbeat(String memberId, @Nullable String instanceId, int generationNumber) {
        ErrorCode error = checkAndKeepAlive(memberId, instanceId, generationNumber);
        return error == ErrorCode.NONE && state == GroupState.JOINING ? ErrorCode.REBALANCE_IN_PROGRESS : error;
    }

    /**
     * A member may commit until the join phase of the next rebalance ends. A non-member may commit only to an empty
     * group.
     */
    public ErrorCode checkCommit(String memberId, @Nullable String instanceId, int generationNumber) {
        if (generationNumber < 0 && state == GroupState.EMPTY) {
            // Otherwise the next coordinator would let a departed member overwrite this commit.
            storeEmptinessIfUnstored();
            return ErrorCode.NONE;
        }
        ErrorCode error = checkAndKeepAlive(memberId, instanceId, generationNumber);
        return error == ErrorCode.NONE && state == GroupState.ASSIGNING ? ErrorCode.REBALANCE_IN_PROGRESS : error;
    }

    /** An operator may name a static member by its instance id alone. */
    public ErrorCode leave(String memberId, @Nullable String instanceId, @Nullable String reason) {
        if (members.removePending(memberId)) {
            return ErrorCode.NONE;
        }
        ClassicMember member = instanceId == null ? members.get(memberId) : members.ofInstance(instanceId);
        ErrorCode error = members.identify(member != null && memberId.isEmpty() ? member.id : memberId, instanceId);
        if (member != null && error == ErrorCode.NONE) {
            removeMember(member, Cause.MEMBER_LEFT, RebalanceDetail.withReason(member + " left", reason));
        }
        return error;
    }

    /**
     * Reports a subscribed topic that has gained partitions since the last join phase, if any. The rebalance is left
     * for the group leader to request: if it had to rejoin before its metadata showed the new partitions, it would
     * assign only the old ones again.
     */
    Optional<RebalanceDetail> growth() {
        return countPartitions().entrySet().stream()
                .filter(topic -> topic.getValue() > partitionCounts.getOrDefault(topic.getKey(), Integer.MAX_VALUE))
                .map(topic -> RebalanceDetail.ofGrowth(
                        topic.getKey(), Objects.requireNonNull(partitionCounts.get(topic.getKey())), topic.getValue()))
                .findFirst();
    }

    /** Answers waiting JoinGroup and SyncGroup requests with NOT_COORDINATOR. */
    public void failWaitingRequests() {
        members.all().forEach(member -> member.release(ErrorCode.NOT_COORDINATOR));
    }

    private ClassicMember add(String memberId, ClassicMemberProfile profile) {
        ClassicMember member = new ClassicMember(
                memberId,
                profile,
                context.timers(),
                expired -> removeMember(
                        expired,
                        Cause.MEMBER_TIMED_OUT,
                        RebalanceDetail.plain("%s sent no heartbeat for %d ms."
                                .formatted(expired, expired.profile.sessionMillis()))));
        members.add(member);
        return member;
    }

    private ErrorCode checkAndKeepAlive(String memberId, @Nullable String instanceId, int generationNumber) {
        ErrorCode error = members.identify(memberId, instanceId);
        if (error != ErrorCode.NONE) {
            return error;
        }
        if (generationNumber != metadata.generation().number()) {
            return ErrorCode.ILLEGAL_GENERATION;
        }
        Objects.requireNonNull(members.get(memberId)).restartSession();
        return ErrorCode.NONE;
    }

    /** Returns whether the member's SyncGroup was awaited. */
    private boolean stopAwaitingSync(ClassicMember member) {
        boolean wasAwaited = unsynced.remove(member);
        if (wasAwaited && unsynced.isEmpty()) {
            deadline.cancel();
        }
        return wasAwaited;
    }

    private void removeMember(ClassicMember member, Cause cause, RebalanceDetail detail) {
        members.remove(member, ErrorCode.UNKNOWN_MEMBER_ID);
        prepareRebalance(cause, detail);
        maybeCompleteJoin();
    }

    private void moveTo(GroupState next) {
        Invariant.check(state.mayPrecede(next), "a classic group made an illegal transition");
        state = next;
    }

    private void prepareRebalance(Cause cause, RebalanceDetail detail) {
        if (state == GroupState.JOINING) {
            return;
        }
        LOG.info(
                "Rebalancing group {} after generation {}: {}",
                UserText.quote(groupId),
                metadata.generation().number(),
                detail.text());
        context.rebalances().increment();
        moveTo(GroupState.JOINING);
        metadata.onRebalanceStarted(new Rebalance(cause, detail, context.host().nowMillis()));
        firstArrivalMillis = -1;
        unsynced.clear();
        deadline.setAfter(members.longestRebalanceMillis());
        members.all().forEach(member -> member.answerSync(GroupErrorResponses.toSync(ErrorCode.REBALANCE_IN_PROGRESS)));
    }

    /**
     * Holds the join phase open for more new members. One that missed it would cost every member a heartbeat interval.
     */
    private void delayJoin() {
        long delayMillis = context.config().initialDelay().toMillis();
        long nowMillis = context.timers().nowMillis();
        boolean isFirst = firstArrivalMillis < 0;
        firstArrivalMillis = isFirst ? nowMillis : firstArrivalMillis;
        long waitMillis = Math.min(
                delayMillis + (isFirst ? 0 : NEXT_JOIN_WAIT_MILLIS),
                firstArrivalMillis + MAX_DELAYS * delayMillis - nowMillis);
        if (waitMillis > 0) {
            joinDelay.setAfter(waitMillis);
        }
    }

    private void maybeCompleteJoin() {
        if (state == GroupState.JOINING && (members.isEmpty() || (!joinDelay.isSet() && members.allAreJoining()))) {
            completeJoin();
        }
    }

    private void onDeadline() {
        if (state != GroupState.JOINING) {
            for (ClassicMember late : List.copyOf(unsynced)) {
                String failure = late.leads(metadata.generation())
                        ? " was the leader, and sent no assignment in time."
                        : " did not ask for its assignment in time.";
                removeMember(late, Cause.MEMBER_TIMED_OUT, RebalanceDetail.plain(late + failure));
            }
            return;
        }
        // A static member keeps its place in this rebalance, and has until the next deadline to come back.
        members.all().stream()
                .filter(member -> !member.isJoining() && member.profile.instanceId() == null)
                .forEach(member -> members.remove(member, ErrorCode.UNKNOWN_MEMBER_ID));
        if (members.isEmpty() || members.all().stream().anyMatch(ClassicMember::isJoining)) {
            completeJoin();
        } else {
            deadline.setAfter(Math.max(1, members.longestRebalanceMillis()));
        }
    }

    private void completeJoin() {
        joinDelay.cancel();
        deadline.cancel();
        if (members.isEmpty()) {
            metadata.nextGeneration(null, null);
            moveTo(GroupState.EMPTY);
            if (!partitionCounts.isEmpty()) {
                metadata.setLastTopics(context.idsOf(partitionCounts.keySet()));
                partitionCounts = Map.of();
            }
            storeEmptiness();
            return;
        }
        List<ClassicMember> joined =
                members.all().stream().filter(ClassicMember::isJoining).toList();
        ClassicMember leader = joined.stream()
                .filter(member -> member.leads(metadata.generation()))
                .findFirst()
                .orElse(joined.get(0));
        metadata.nextGeneration(members.electProtocol(), leader.id);
        moveTo(GroupState.ASSIGNING);
        metadata.setLastTopics(List.of());
        partitionCounts = countPartitions();
        unsynced.add(leader);
        unsynced.addAll(members.all());
        deadline.setAfter(members.longestRebalanceMillis());
        joined.forEach(member ->
                member.answerJoin(member.joined(metadata.generation(), members).build()));
    }

    private void assign(ClassicMember leader, List<SyncGroupRequestAssignment> assignments) {
        long bytes = assignments.stream()
                .mapToLong(one -> one.assignment().remaining())
                .sum();
        if (bytes > ClassicMembers.MAX_BYTES
                || !context.memory()
                        .hasRoomFor(bytes
                                - members.all().stream()
                                        .mapToLong(member -> member.assignment.remaining())
                                        .sum())) {
            leader.answerSync(GroupErrorResponses.toSync(
                    bytes > ClassicMembers.MAX_BYTES
                            ? ErrorCode.MESSAGE_TOO_LARGE
                            : ErrorCode.COORDINATOR_NOT_AVAILABLE));
            prepareRebalance(
                    Cause.ASSIGNMENT_NOT_STORED,
                    RebalanceDetail.plain("There is no room for an assignment of " + bytes + " bytes."));
            return;
        }
        Map<String, ByteBuffer> byMember = new HashMap<>();
        assignments.forEach(one -> byMember.put(one.memberId(), one.assignment()));
        members.all().forEach(member -> member.assignment = byMember.getOrDefault(member.id, ClassicMember.NO_BYTES));
        members.recount();
        int assigned = metadata.generation().number();
        store(outcome -> {
            if (state == GroupState.ASSIGNING && metadata.generation().number() == assigned) {
                onStored(outcome);
            }
        });
    }

    private void onStored(Outcome outcome) {
        if (outcome == Outcome.DONE) {
            moveTo(GroupState.STABLE);
            members.all().forEach(member -> member.answerSync(member.synced(metadata.generation())));
        } else {
            members.all()
                    .forEach(member ->
                            member.answerSync(GroupErrorResponses.toSync(ErrorCode.COORDINATOR_NOT_AVAILABLE)));
            prepareRebalance(
                    Cause.ASSIGNMENT_NOT_STORED,
                    RebalanceDetail.plain("Too few replicas of the offsets topic took the assignment."));
        }
    }

    /** For an empty group, whose record may have been refused when its last member left. */
    public void storeEmptinessIfUnstored() {
        if (metadata.emptinessIsUnstored()) {
            storeEmptiness();
        }
    }

    private void storeEmptiness() {
        metadata.setEmptinessIsUnstored(false);
        store(outcome -> {
            if (outcome == Outcome.NOT_DONE) {
                metadata.setEmptinessIsUnstored(true);
            }
        });
    }

    private void store(Consumer<Outcome> then) {
        metadata.onSettled(context.host().nowMillis());
        StoredGroup stored = new StoredGroup(
                metadata.generation().protocolType(),
                metadata.generation().number(),
                metadata.generation().protocol(),
                metadata.generation().leader(),
                metadata.settledMillis(),
                members.all().stream()
                        .map(member -> new StoredGroup.Assigned(member.id, member.profile, member.assignment))
                        .toList(),
                metadata.lastRebalance(),
                metadata.lastTopics());
        context.log()
                .write(
                        List.of(GroupRecords.ofGroup(
                                groupId, stored, context.host().clusterVersion())),
                        () -> {},
                        then);
    }

    private Map<String, Integer> countPartitions() {
        Map<String, Integer> counts = new TreeMap<>();
        topics().orElse(Set.of())
                .forEach(name -> context.host()
                        .image()
                        .topic(name)
                        .ifPresent(topic -> counts.put(name, topic.partitions().size())));
        return counts;
    }

    private static boolean differs(@Nullable String claimed, @Nullable String actual) {
        return claimed != null && !claimed.equals(actual);
    }
}
