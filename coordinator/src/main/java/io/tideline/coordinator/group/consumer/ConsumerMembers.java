package io.tideline.coordinator.group.consumer;

import io.tideline.coordinator.group.assignment.ServerAssignor;
import io.tideline.coordinator.group.classic.ClassicMembers;
import io.tideline.coordinator.group.state.GroupContext;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.PartitionId;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The members of a group of the consumer protocol, and the partitions that they own. */
public final class ConsumerMembers {
    /** The heap for a partition's entries in the target assignment, in a member's assignment, and here. */
    public static final int BYTES_PER_PARTITION = 220;

    final GroupSubscriptions subscriptions;
    private final GroupContext context;
    private final Map<String, ConsumerMember> byId = new LinkedHashMap<>();
    private final Map<String, ConsumerMember> byInstanceId = new HashMap<>();
    private final Set<PartitionId> held = new HashSet<>();
    private long storedBytes;
    private long targetPartitions;
    private long chargedPartitions;

    ConsumerMembers(GroupContext context) {
        this.context = context;
        this.subscriptions = new GroupSubscriptions(context);
    }

    /** A view, in order of joining. */
    Collection<ConsumerMember> all() {
        return Collections.unmodifiableCollection(byId.values());
    }

    int size() {
        return byId.size();
    }

    boolean isEmpty() {
        return byId.isEmpty();
    }

    @Nullable
    ConsumerMember get(String memberId) {
        return byId.get(memberId);
    }

    @Nullable
    ConsumerMember ofInstance(@Nullable String instanceId) {
        return instanceId == null ? null : byInstanceId.get(instanceId);
    }

    /** Checks that a request comes from a member, and for a static member from its latest process. */
    ErrorCode identify(String memberId, @Nullable String instanceId) {
        ConsumerMember member = instanceId == null ? get(memberId) : ofInstance(instanceId);
        if (member == null) {
            return ErrorCode.UNKNOWN_MEMBER_ID;
        }
        return member.id().equals(memberId) ? ErrorCode.NONE : ErrorCode.FENCED_INSTANCE_ID;
    }

    boolean isFree(PartitionId partition) {
        return !held.contains(partition);
    }

    /** The assignor that most members ask for, or the uniform one in a tie. */
    ServerAssignor assignor() {
        return votesFor(ServerAssignor.RANGE) > votesFor(ServerAssignor.UNIFORM)
                ? ServerAssignor.RANGE
                : ServerAssignor.UNIFORM;
    }

    /**
     * Says which of the group's limits a profile would exceed, if any. {@code replaced} is the profile that it would
     * replace.
     */
    Optional<String> limitExceededBy(ConsumerMemberProfile profile, @Nullable ConsumerMemberProfile replaced) {
        if (replaced == null && byId.size() >= context.config().maxConsumerMembers()) {
            return Optional.of(
                    "The group already has " + byId.size() + " members, which is all that group.max.size allows.");
        }
        if (storedBytes + profile.storedBytes() - (replaced == null ? 0 : replaced.storedBytes())
                > ClassicMembers.MAX_BYTES) {
            return Optional.of("The group's subscriptions would exceed 8 MiB. Split the group, or use a regex.");
        }
        return subscriptions.hasRoomFor(
                        profile.subscription(), replaced == null ? MemberSubscription.NONE : replaced.subscription())
                ? Optional.empty()
                : Optional.of("The group already has " + GroupSubscriptions.MAX_WITH_REGEX
                        + " different subscriptions with a regex. Have its members share them.");
    }

    boolean hasMemoryFor(ConsumerMemberProfile profile, @Nullable ConsumerMemberProfile replaced) {
        return context.memory()
                .hasRoomFor(profile.sizeBytes()
                        + subscriptions.bytesToAdd(profile.subscription())
                        - (replaced == null ? 0 : replaced.sizeBytes()));
    }

    boolean hasMemoryForTarget(long partitions) {
        return context.memory().hasRoomFor(BYTES_PER_PARTITION * (partitions - chargedPartitions));
    }

    void countTarget(long partitions) {
        targetPartitions = partitions;
        chargePartitions();
    }

    void add(ConsumerMember member) {
        byId.put(member.id(), member);
        Optional.ofNullable(member.profile.instanceId()).ifPresent(instance -> byInstanceId.put(instance, member));
        subscriptions.add(member.profile);
        charge(member.profile, 1);
    }

    void remove(ConsumerMember member) {
        hold(member, MemberAssignment.nothing(0));
        member.session.cancel();
        byId.remove(member.id());
        Optional.ofNullable(member.profile.instanceId()).ifPresent(byInstanceId::remove);
        subscriptions.remove(member.profile);
        charge(member.profile, -1);
    }

    /** The member's id may change, but not its {@link ConsumerMemberProfile#assignmentKey}. */
    void update(ConsumerMember member, ConsumerMemberProfile profile) {
        ConsumerMemberProfile before = member.profile;
        member.profile = profile;
        if (!before.memberId().equals(profile.memberId())) {
            byId.remove(before.memberId());
            byId.put(profile.memberId(), member);
        }
        if (!before.subscription().equals(profile.subscription())
                || !before.caller().equals(profile.caller())) {
            subscriptions.remove(before);
            subscriptions.add(profile);
        }
        charge(before, -1);
        charge(profile, 1);
    }

    void hold(ConsumerMember member, MemberAssignment assignment) {
        member.assignment.all().forEach(held::remove);
        assignment.all().forEach(partition -> Invariant.check(held.add(partition), "a partition has two owners"));
        member.assignment = assignment;
        if (assignment.revoking().isEmpty()) {
            member.revocation.cancel();
        } else if (!member.revocation.isSet()) {
            member.revocation.setAfter(member.profile.rebalanceMillis());
        }
        chargePartitions();
    }

    private long votesFor(ServerAssignor assignor) {
        return byId.values().stream()
                .filter(member -> member.profile.assignor() == assignor)
                .count();
    }

    private void charge(ConsumerMemberProfile profile, int sign) {
        storedBytes += sign * profile.storedBytes();
        context.memory().take(sign * profile.sizeBytes());
    }

    private void chargePartitions() {
        long partitions = Math.max(targetPartitions, held.size());
        context.memory().take(BYTES_PER_PARTITION * (partitions - chargedPartitions));
        chargedPartitions = partitions;
    }
}
